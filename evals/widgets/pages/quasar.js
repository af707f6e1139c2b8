import * as quasar from "quasar";
import "quasar/dist/quasar.prod.css";
import iconSet from "quasar/icon-set/svg-material-icons.js";
import { ref } from "vue";
import { CITIES } from "./shared/data.js";
import { renderWidget } from "./shared/vue.js";

const matches = ref(CITIES);
const filterCities = (text, update) =>
  update(() => {
    matches.value = CITIES.filter((city) => city.toLowerCase().includes(text.toLowerCase()));
  });
const searchRemotely = async (text, update) => {
  const cities = text ? await (await fetch(`/cities?q=${encodeURIComponent(text)}`)).json() : [];
  update(() => {
    matches.value = cities;
  });
};

function installLibrary(app) {
  app.use(quasar.Quasar, { components: quasar, directives: quasar, iconSet });
  Object.assign(app.config.globalProperties, { listMatches: () => matches.value, filterCities, searchRemotely });
}

const field = (tag, attributes = "", content = "") =>
  `<div style="width: 420px"><${tag} v-model="value" ${attributes}>${content}</${tag}></div>`;
const select = (list, attributes = "") => field("q-select", `label="Choice" outlined :options="${list}" ${attributes}`);
const searchable = (attributes) => select("listMatches()", `use-input ${attributes}`);
/** A picker is an input with a popup, which the page composes. */
const picker = (mask, attributes = "") =>
  field(
    "q-input",
    `label="Choice" outlined ${attributes}`,
    `<q-popup-proxy ref="popup"><q-date v-model="value" mask="${mask}" default-year-month="2027/03" minimal
      @update:model-value="$refs.popup.hide()" /></q-popup-proxy>`,
  );
const group = (type) => field("q-option-group", `aria-label="Choice" type="${type}" :options="toOptions(COLOURS)"`);
const INITIAL_VALUES = { tags: [], slider: 0, rating: 0, rich_text: "", radios: null, segmented: null };
const mountPage = (widgets) => renderWidget(widgets, installLibrary, INITIAL_VALUES);

mountPage({
  select: select("COLOURS"),
  preset: select("COLOURS", "clearable"),
  search: searchable('@filter="filterCities"'),
  remote: searchable('@filter="searchRemotely"'),
  multiple: select("CITIES", "multiple use-chips"),
  checklist: group("checkbox"),
  tags: select("[]", 'multiple use-chips use-input hide-dropdown-icon new-value-mode="add-unique"'),
  virtual: select("ITEMS"),
  suggest: searchable('fill-input hide-selected @filter="filterCities" @input-value="value = $event"'),
  date: picker("YYYY-MM-DD"),
  day_first: [picker("DD.MM.YYYY", 'mask="##.##.####"'), (text) => text.split(".").reverse().join("-")],
  inline_calendar: field("q-date", 'mask="YYYY-MM-DD" minimal role="group" aria-label="Choice"'),
  time: field("q-input", 'label="Choice" outlined mask="time"'),
  rating: field("q-rating", 'size="2em" aria-label="Choice"'),
  slider: field("q-slider", 'aria-label="Choice"'),
  number: field("q-input", 'label="Choice" outlined type="number" step="any"'),
  toggle: field("q-toggle", 'label="Choice"'),
  radios: group("radio"),
  segmented: field("q-btn-toggle", 'role="group" aria-label="Choice" no-caps :options="toOptions(COLOURS)"'),
  text: field("q-input", 'label="Choice" outlined clearable'),
  rich_text: [field("q-editor"), (html) => new DOMParser().parseFromString(html, "text/html").body.textContent],
});
