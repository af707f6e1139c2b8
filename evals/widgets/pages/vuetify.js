import { createVuetify } from "vuetify";
import * as components from "vuetify/components";
import * as directives from "vuetify/directives";
import { aliases, mdi } from "vuetify/iconsets/mdi-svg";
import "vuetify/styles";
import { formatDate } from "./shared/data.js";
import { renderWidget } from "./shared/vue.js";

const field = (tag, attributes = "", content = "") =>
  `<div style="width: 420px"><${tag} v-model="value" label="Choice" ${attributes}>${content}</${tag}></div>`;
const vuetify = createVuetify({ components, directives, icons: { defaultSet: "mdi", aliases, sets: { mdi } } });
const mountPage = (widgets) => renderWidget(widgets, (app) => app.use(vuetify), { slider: 0 });

mountPage({
  select: field("v-select", ':items="COLOURS"'),
  preset: field("v-select", ':items="COLOURS" clearable variant="outlined"'),
  search: field("v-autocomplete", ':items="CITIES"'),
  remote: field("v-autocomplete", ':items="cities" no-filter @update:search="search"'),
  multiple: field("v-autocomplete", ':items="CITIES" multiple chips closable-chips'),
  checklist: field("v-select", ':items="COLOURS" multiple'),
  tags: field("v-combobox", "multiple chips"),
  virtual: field("v-select", ':items="ITEMS"'),
  suggest: field("v-combobox", ':items="CITIES"'),
  day_first: [field("v-date-input", 'input-format="dd/mm/yyyy"'), formatDate],
  inline_calendar: [field("v-date-picker", 'role="group" aria-label="Choice"'), formatDate],
  range: [field("v-date-input", 'multiple="range"'), (days) => [days[0], days.at(-1)].map(formatDate)],
  pin: field("v-otp-input"),
  rating: field("v-rating"),
  slider: field("v-slider", 'step="1"'),
  number: field("v-number-input", ':precision="null"'),
  toggle: field("v-switch"),
  radios: field("v-radio-group", "", '<v-radio v-for="label in COLOURS" :label="label" :value="label" />'),
  text: field("v-text-field", "clearable"),
});
