import { createApp, ref, watch } from "vue";
import * as data from "./data.js";

/** A widget is a template with the model `value`, or that and a function that converts the model for the report. */
export function renderWidget(widgets, install, initialValues = {}) {
  const [template, convert = (model) => model] = [widgets[data.WIDGET_NAME]].flat();
  const initialValue = data.INITIAL_VALUES[data.WIDGET_NAME];
  const value = ref(initialValue ?? initialValues[data.WIDGET_NAME]);
  const cities = ref([]);
  const search = (query) =>
    data.searchCities(query, (result) => {
      cities.value = result;
    });
  watch(value, (model) => data.reportValue(model == null ? null : convert(model)), { deep: true });
  const app = createApp({ template, setup: () => ({ ...data, value, cities, search }) });
  install(app);
  app.mount(data.createForm(initialValue));
}
