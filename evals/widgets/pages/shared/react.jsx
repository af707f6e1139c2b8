import { useState } from "react";
import { createRoot } from "react-dom/client";
import { createForm, INITIAL_VALUES, searchCities, WIDGET_NAME } from "./data.js";

/** Returns the server's matches, and the function that searches for them. */
export function useRemoteCities() {
  const [cities, setCities] = useState([]);
  return [cities, (query) => searchCities(query, setCities)];
}

export function renderWidget(widgets, Wrapper) {
  const Widget = widgets[WIDGET_NAME];
  createRoot(createForm(INITIAL_VALUES[WIDGET_NAME])).render(<Wrapper><Widget /></Wrapper>);
}
