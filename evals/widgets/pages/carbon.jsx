import { ComboBox, ContentSwitcher, DatePicker, DatePickerInput, Dropdown, FilterableMultiSelect, MultiSelect, NumberInput, RadioButton, RadioButtonGroup, Select, SelectItem, Slider, Switch, TextArea, TimePicker, Toggle } from "@carbon/react";
import "@carbon/styles/css/styles.min.css";
import { Fragment } from "react";
import { CITIES, COLOURS, formatDate, GROUPS, ITEMS, reportValue } from "./shared/data.js";
import { renderWidget, useRemoteCities } from "./shared/react.jsx";

const props = { id: "choice", titleText: "Choice", itemToString: (item) => item ?? "" };
const single = { ...props, onChange: ({ selectedItem }) => reportValue(selectedItem) };
const several = { ...props, onChange: ({ selectedItems }) => reportValue(selectedItems) };
const native = { id: "choice", labelText: "Choice", onChange: (event) => reportValue(event.target.value) };
const reportDate = ([date]) => reportValue(formatDate(date));
const containsText = ({ item, inputValue }) => item.toLowerCase().includes((inputValue ?? "").toLowerCase());

function RemoteSelect() {
  const [cities, search] = useRemoteCities();
  return <ComboBox {...single} items={cities} onInputChange={search} />;
}

const mountPage = (widgets) => renderWidget(widgets, Fragment);

mountPage({
  select: () => <Dropdown {...single} label="Pick one" items={COLOURS} />,
  preset: () => <Dropdown {...single} label="Pick one" initialSelectedItem="Red" items={COLOURS} />,
  grouped: () => <Select {...native}><SelectItem value="" text="" />{Object.entries(GROUPS).map(([name, cities]) => <optgroup key={name} label={name}>{cities.map((city) => <SelectItem key={city} value={city} text={city} />)}</optgroup>)}</Select>,
  search: () => <ComboBox {...single} items={CITIES} shouldFilterItem={containsText} />,
  remote: RemoteSelect,
  multiple: () => <FilterableMultiSelect {...several} items={CITIES} initialSelectedItems={["Lima"]} />,
  checklist: () => <MultiSelect {...several} label="Pick some" items={COLOURS} initialSelectedItems={["Red"]} />,
  virtual: () => <Dropdown {...single} label="Pick one" items={ITEMS} />,
  suggest: () => <ComboBox {...props} allowCustomValue items={CITIES} shouldFilterItem={containsText} onChange={() => {}} onInputChange={reportValue} />,
  day_first: () => <DatePicker datePickerType="single" dateFormat="d/m/Y" onChange={reportDate}><DatePickerInput id="choice" labelText="Choice" placeholder="dd/mm/yyyy" /></DatePicker>,
  calendar: () => <DatePicker datePickerType="single" allowInput={false} onChange={reportDate}><DatePickerInput id="choice" labelText="Choice" /></DatePicker>,
  range: () => <DatePicker datePickerType="range" onChange={(days) => reportValue(days.map(formatDate))}><DatePickerInput id="choice" labelText="Choice" /><DatePickerInput id="end" labelText="End" /></DatePicker>,
  time: () => <TimePicker {...native} pattern=".*" />,
  slider: () => <Slider labelText="Choice" min={0} max={100} value={0} hideTextInput onChange={({ value }) => reportValue(value)} />,
  number: () => <NumberInput id="choice" label="Choice" allowEmpty step={0.5} onChange={(_, { value }) => reportValue(value)} />,
  toggle: () => <Toggle id="choice" labelText="Choice" onToggle={reportValue} />,
  radios: () => <RadioButtonGroup legendText="Choice" name="choice" onChange={reportValue}>{COLOURS.map((label) => <RadioButton key={label} value={label} labelText={label} />)}</RadioButtonGroup>,
  segmented: () => <ContentSwitcher aria-label="Choice" onChange={({ name }) => reportValue(name)}>{COLOURS.map((label) => <Switch key={label} name={label} text={label} />)}</ContentSwitcher>,
  text: () => <TextArea {...native} />,
});
