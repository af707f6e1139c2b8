import naive from "naive-ui";
import { formatDate, formatTime } from "./shared/data.js";
import { renderWidget } from "./shared/vue.js";

const field = (tag, attributes = "", content = "") =>
  `<n-form-item label="Choice" style="width: 420px"><${tag} v-model:value="value" ${attributes}>${content}</${tag}></n-form-item>`;
const select = (list, attributes = "") => field("n-select", `:options="toOptions(${list})" ${attributes}`);
const toDate = (timestamp) => formatDate(new Date(timestamp));
const toTime = (timestamp) => formatTime(new Date(timestamp));
const mountPage = (widgets) => renderWidget(widgets, (app) => app.use(naive));

mountPage({
  select: select("COLOURS"),
  preset: select("COLOURS", "clearable"),
  search: select("CITIES", "filterable"),
  remote: select("cities", 'filterable remote @search="search"'),
  multiple: select("CITIES", "multiple"),
  checklist: field("n-checkbox-group", "", '<n-checkbox v-for="label in COLOURS" :label="label" :value="label" />'),
  tags: select("[]", "multiple filterable tag"),
  virtual: select("ITEMS"),
  tree: field("n-tree-select", ':options="TREE" key-field="value"'),
  suggest: field("n-auto-complete", ':options="CITIES.filter((city) => city.includes(value))"'),
  date: [field("n-date-picker", ':default-calendar-start-time="Date.parse(INITIAL_DATE)"'), toDate],
  day_first: [field("n-date-picker", 'format="dd.MM.yyyy"'), toDate],
  calendar: [field("n-date-picker", "input-readonly"), toDate],
  range: [field("n-date-picker", 'type="daterange"'), (timestamps) => timestamps.map(toDate)],
  time: [field("n-time-picker", 'format="HH:mm"'), toTime],
  datetime: [field("n-date-picker", 'type="datetime"'), (timestamp) => `${toDate(timestamp)} ${toTime(timestamp)}`],
  pin: [field("n-input-otp"), (characters) => characters.join("")],
  number: field("n-input-number"),
  toggle: field("n-switch"),
  radios: field("n-radio-group", "", '<n-radio v-for="label in COLOURS" :label="label" :value="label" />'),
  segmented: field("n-radio-group", "", '<n-radio-button v-for="label in COLOURS" :label="label" :value="label" />'),
  text: field("n-input", "clearable"),
});
