// The options and rows that every library's widgets show, and the request that reports a widget's state.

import "./page.css";

export const WIDGET_NAME = new URLSearchParams(location.search).get("widget");
export const COLOURS = ["Red", "Dark blue", "Blue", "Green", "Light green"];
export const CITIES = ["Lima", "New York", "Oslo", "Paris", "São Paulo", "York", "Yorktown", "Zug", "Zürich"];
export const GROUPS = { America: ["Lima", "New York"], Europe: ["Oslo", "York"] };
export const ITEMS = Array.from({ length: 600 }, (_, index) => `Item ${index + 1}`);
/** The month at which the `date` widget opens. */
export const INITIAL_DATE = "2027-03-02";

export const toOptions = (labels) => labels.map((label) => ({ label, value: label }));
const toNode = (label, children) => ({ label, value: label, children });
export const TREE = [
  toNode("America", [toNode("Peru", toOptions(["Cusco", "Lima"])), toNode("USA", toOptions(["New York"]))]),
  toNode("Europe", [toNode("England", toOptions(["Leeds", "York"])), toNode("Norway", toOptions(["Oslo"]))]),
];

const createRow = (Part, index) => ({
  id: index,
  Part,
  Stock: 40 + (index % 3),
  Note: "",
  Colour: "Red",
  Due: "2027-01-15",
});
export const ROWS = ["Bolt", "Washer", "Rivet"].map(createRow);
export const LONG_ROWS = Array.from({ length: 500 }, (_, index) => createRow(`Part ${index + 1}`, index));

export const formatDate = (date) => date?.toLocaleDateString("sv");
export const formatTime = (date) => date?.toTimeString().slice(0, 5);

let searchTimer;
/** Calls `onResult` with the server's matches for `query`, after a debounce. */
export function searchCities(query, onResult) {
  clearTimeout(searchTimer);
  const search = async () => onResult(await (await fetch(`/cities?q=${encodeURIComponent(query)}`)).json());
  if (query) searchTimer = setTimeout(search, 300);
}

let state = null;
/** Every widget reports its state here. A list is sorted, since the order of a selection has no meaning. */
export function reportValue(value) {
  state = Array.isArray(value) ? value.toSorted() : value == null ? null : String(value);
}

export function reportCell(row, column, value) {
  state = [row.Part, column, String(value instanceof Date ? formatDate(value) : value)];
}

/** Builds the form around the widget, and returns the element to render it in. */
export function createForm(initialValue) {
  reportValue(initialValue);
  document.querySelector("#root").innerHTML = `<h1>Shipment</h1>
    <div class=field><label for=reference>Reference</label><input id=reference></div>
    <div class=field id=widget></div><div class=field><button id=save>Save</button></div><p role=status></p>`;
  document.querySelector("#save").onclick = async () => {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch("/save", { method: "POST", headers, body: JSON.stringify({ value: state }) });
    document.querySelector("#root > [role=status]").textContent = (await response.json()).message;
  };
  return document.querySelector("#widget");
}

/** What a widget holds before the task. */
export const INITIAL_VALUES = { preset: "Red", multiple: ["Lima"], checklist: ["Red"], toggle: false };

// The code in the `pin` widget is data. A one-time code would be a secret, which is never a parameter.
new MutationObserver(() => {
  for (const input of document.querySelectorAll("[autocomplete=one-time-code]")) input.autocomplete = "off";
}).observe(document.body, { subtree: true, childList: true, attributeFilter: ["autocomplete"] });
