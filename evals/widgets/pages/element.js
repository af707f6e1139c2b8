import ElementPlus from "element-plus";
import "element-plus/dist/index.css";
import { renderWidget } from "./shared/vue.js";

const field = (tag, attributes = "", content = "") =>
  `<el-form label-position="top" style="width: 420px"><el-form-item label="Choice">
    <${tag} v-model="value" ${attributes}>${content}</${tag}></el-form-item></el-form>`;
const options = (list, tag = "el-option") =>
  `<${tag} v-for="label in ${list}" :key="label" :label="label" :value="label" />`;
const ISO = 'value-format="YYYY-MM-DD"';
const mountPage = (widgets) => renderWidget(widgets, (app) => app.use(ElementPlus), { tags: [], slider: 0 });

mountPage({
  select: field("el-select", "", options("COLOURS")),
  preset: field("el-select", "clearable", options("COLOURS")),
  grouped: field(
    "el-select",
    "",
    `<el-option-group v-for="(group, name) in GROUPS" :label="name">${options("group")}</el-option-group>`,
  ),
  search: field("el-select", "filterable", options("CITIES")),
  remote: field("el-select", 'filterable remote :remote-method="search"', options("cities")),
  multiple: field("el-select", "multiple collapse-tags", options("CITIES")),
  checklist: field("el-checkbox-group", "", options("COLOURS", "el-checkbox")),
  tags: field("el-input-tag"),
  virtual: field("el-select-v2", ':options="toOptions(ITEMS)"'),
  cascade: [field("el-cascader", ':options="TREE"'), (path) => path.join(" / ")],
  tree: field("el-tree-select", ':data="TREE"'),
  suggest: field(
    "el-autocomplete",
    ':fetch-suggestions="(text, show) => show(toOptions(CITIES.filter((city) => city.includes(text))))"',
  ),
  date: field("el-date-picker", `${ISO} :default-value="new Date(INITIAL_DATE)"`),
  day_first: field("el-date-picker", `${ISO} format="DD/MM/YYYY"`),
  calendar: field("el-date-picker", `${ISO} :editable="false"`),
  range: field("el-date-picker", `${ISO} type="daterange"`),
  time: field("el-time-picker", 'format="HH:mm" value-format="HH:mm"'),
  datetime: field("el-date-picker", 'type="datetime" value-format="YYYY-MM-DD HH:mm"'),
  rating: field("el-rate"),
  slider: field("el-slider"),
  number: field("el-input-number"),
  toggle: field("el-switch"),
  radios: field("el-radio-group", "", options("COLOURS", "el-radio")),
  segmented: field("el-segmented", ':options="COLOURS"'),
  text: field("el-input", "clearable"),
});
