import { AutoComplete, Cascader, CheckPicker, DatePicker, DateRangePicker, Input, InputPicker, NumberInput, PinInput, Radio, RadioGroup, Rate, SelectPicker, Slider, TagInput, TagPicker, TimePicker, Toggle, TreePicker } from "rsuite";
import "rsuite/dist/rsuite.min.css";
import { CITIES, COLOURS, formatDate, formatTime, GROUPS, INITIAL_DATE, ITEMS, reportValue, TREE, toOptions } from "./shared/data.js";
import { renderWidget, useRemoteCities } from "./shared/react.jsx";

const props = { id: "choice", style: { width: 320 }, onChange: (value) => reportValue(value) };
const withFormat = (format) => ({ ...props, onChange: (value) => reportValue(value && format(value)) });
const groupedCities = Object.entries(GROUPS).flatMap(([group, cities]) => toOptions(cities).map((city) => ({ ...city, group })));

function RemoteSelect() {
  const [cities, search] = useRemoteCities();
  return <SelectPicker {...props} data={toOptions(cities)} onSearch={search} />;
}

const Field = ({ children }) => <><label id="choice-label" htmlFor="choice">Choice</label>{children}</>;
const mountPage = (widgets) => renderWidget(widgets, Field);

mountPage({
  select: () => <SelectPicker {...props} searchable={false} data={toOptions(COLOURS)} />,
  preset: () => <SelectPicker {...props} defaultValue="Red" data={toOptions(COLOURS)} />,
  grouped: () => <SelectPicker {...props} groupBy="group" data={groupedCities} />,
  search: () => <InputPicker {...props} data={toOptions(CITIES)} />,
  remote: RemoteSelect,
  multiple: () => <TagPicker {...props} defaultValue={["Lima"]} data={toOptions(CITIES)} />,
  checklist: () => <CheckPicker {...props} defaultValue={["Red"]} data={toOptions(COLOURS)} />,
  tags: () => <TagInput {...props} />,
  virtual: () => <SelectPicker {...props} virtualized data={toOptions(ITEMS)} />,
  cascade: () => <Cascader {...props} data={TREE} onChange={undefined} onSelect={(_, path) => reportValue(path.map(({ label }) => label).join(" / "))} />,
  tree: () => <TreePicker {...props} data={TREE} />,
  suggest: () => <AutoComplete {...props} data={CITIES} />,
  date: () => <DatePicker {...withFormat(formatDate)} oneTap calendarDefaultDate={new Date(INITIAL_DATE)} />,
  day_first: () => <DatePicker {...withFormat(formatDate)} format="dd.MM.yyyy" />,
  calendar: () => <DatePicker {...withFormat(formatDate)} editable={false} showWeekNumbers />,
  range: () => <DateRangePicker {...withFormat((days) => days.map(formatDate))} />,
  time: () => <TimePicker {...withFormat(formatTime)} />,
  datetime: () => <DatePicker {...withFormat((date) => `${formatDate(date)} ${formatTime(date)}`)} format="yyyy-MM-dd HH:mm" />,
  pin: () => <PinInput {...props} length={6} />,
  rating: () => <Rate {...props} style={{}} />,
  slider: () => <Slider {...props} />,
  number: () => <NumberInput {...props} />,
  toggle: () => <Toggle {...props} style={{}} />,
  radios: () => <RadioGroup {...props}>{COLOURS.map((label) => <Radio key={label} value={label}>{label}</Radio>)}</RadioGroup>,
  text: () => <Input {...props} />,
});
