import { Autocomplete, Checkbox, MantineProvider, MultiSelect, NumberInput, PinInput, Radio, Rating, SegmentedControl, Select, Slider, Switch, TagsInput, TextInput } from "@mantine/core";
import "@mantine/core/styles.css";
import { DateInput, DatePicker, DatePickerInput, DateTimePicker, TimePicker } from "@mantine/dates";
import "@mantine/dates/styles.css";
import { CITIES, COLOURS, GROUPS, INITIAL_DATE, ITEMS, reportValue } from "./shared/data.js";
import { renderWidget, useRemoteCities } from "./shared/react.jsx";

const props = { label: "Choice", w: 420, onChange: reportValue };
const bareProps = { "aria-label": "Choice", onChange: reportValue };

function RemoteSelect() {
  const [cities, search] = useRemoteCities();
  return <Select {...props} searchable data={cities} filter={({ options }) => options} onSearchChange={search} />;
}

const mountPage = (widgets) => renderWidget(widgets, MantineProvider);

mountPage({
  select: () => <Select {...props} placeholder="Pick one" data={COLOURS} />,
  preset: () => <Select {...props} defaultValue="Red" clearable data={COLOURS} />,
  grouped: () => <Select {...props} data={Object.entries(GROUPS).map(([group, items]) => ({ group, items }))} />,
  search: () => <Select {...props} searchable nothingFoundMessage="Nothing found" data={CITIES} />,
  remote: RemoteSelect,
  multiple: () => <MultiSelect {...props} searchable defaultValue={["Lima"]} data={CITIES} />,
  checklist: () => <Checkbox.Group {...props} defaultValue={["Red"]}>{COLOURS.map((label) => <Checkbox key={label} value={label} label={label} />)}</Checkbox.Group>,
  tags: () => <TagsInput {...props} />,
  virtual: () => <Select {...props} searchable limit={5} data={ITEMS} />,
  suggest: () => <Autocomplete {...props} data={CITIES} />,
  date: () => <DateInput {...props} defaultDate={INITIAL_DATE} />,
  day_first: () => <DateInput {...props} valueFormat="DD/MM/YYYY" />,
  calendar: () => <DatePickerInput {...props} placeholder="Pick a date" />,
  inline_calendar: () => <div role="group" aria-label="Choice"><DatePicker withWeekNumbers onChange={reportValue} /></div>,
  range: () => <DatePickerInput {...props} type="range" />,
  time: () => <TimePicker {...props} hoursInputLabel="Hours" minutesInputLabel="Minutes" />,
  datetime: () => <DateTimePicker {...props} onChange={(text) => reportValue(text?.slice(0, 16))} />,
  pin: () => <PinInput {...bareProps} length={6} />,
  rating: () => <Rating {...bareProps} />,
  slider: () => <Slider thumbLabel="Choice" onChange={reportValue} />,
  number: () => <NumberInput {...props} thousandSeparator="," prefix="$" />,
  toggle: () => <Switch {...props} onChange={(event) => reportValue(event.target.checked)} />,
  radios: () => <Radio.Group {...props}>{COLOURS.map((label) => <Radio key={label} value={label} label={label} />)}</Radio.Group>,
  segmented: () => <SegmentedControl {...bareProps} data={COLOURS} />,
  text: () => <TextInput {...props} onChange={(event) => reportValue(event.target.value)} />,
});
