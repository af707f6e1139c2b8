import Arco, { addI18nMessages, useLocale } from "@arco-design/web-vue";
import "@arco-design/web-vue/dist/arco.css";
import english from "@arco-design/web-vue/es/locale/lang/en-us";
import { renderWidget } from "./shared/vue.js";

addI18nMessages({ "en-US": english });
useLocale("en-US");

const field = (tag, attributes = "", content = "") =>
  `<a-form :model="{}" layout="vertical" style="width: 420px"><a-form-item label="Choice">
    <${tag} v-model="value" ${attributes}>${content}</${tag}></a-form-item></a-form>`;
const select = (list, attributes = "") => field("a-select", `:options="${list}" ${attributes}`);
const ISO = 'value-format="YYYY-MM-DD"';
const mountPage = (widgets) => renderWidget(widgets, (app) => app.use(Arco), { tags: [], slider: 0, pin: "" });

mountPage({
  select: select("COLOURS"),
  preset: select("COLOURS", "allow-clear"),
  grouped: select("Object.entries(GROUPS).map(([label, options]) => ({ isGroup: true, label, options }))"),
  search: select("CITIES", "allow-search"),
  remote: select("cities", 'allow-search :filter-option="false" @search="search"'),
  multiple: select("CITIES", "multiple"),
  checklist: field("a-checkbox-group", ':options="COLOURS"'),
  tags: field("a-input-tag"),
  virtual: select("ITEMS", ':virtual-list-props="{ height: 200 }"'),
  cascade: [field("a-cascader", ':options="TREE" path-mode'), (path) => path.join(" / ")],
  tree: field("a-tree-select", `:data="TREE" :field-names="{ key: 'value', title: 'label' }"`),
  suggest: field("a-auto-complete", ':data="CITIES"'),
  date: field("a-date-picker", ':default-picker-value="INITIAL_DATE"'),
  day_first: field("a-date-picker", `${ISO} format="DD/MM/YYYY"`),
  calendar: field("a-date-picker", "disabled-input"),
  range: field("a-range-picker"),
  time: field("a-time-picker", 'format="HH:mm"'),
  datetime: field("a-date-picker", 'show-time value-format="YYYY-MM-DD HH:mm" format="YYYY-MM-DD HH:mm"'),
  pin: field("a-verification-code"),
  rating: field("a-rate"),
  slider: field("a-slider"),
  number: field("a-input-number"),
  toggle: field("a-switch"),
  radios: field("a-radio-group", ':options="COLOURS"'),
  segmented: field("a-radio-group", ':options="COLOURS" type="button"'),
  text: field("a-input", "allow-clear"),
});
