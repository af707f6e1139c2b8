import { Autocomplete, Checkbox, FormControl, FormControlLabel, FormLabel, InputLabel, ListItemText, ListSubheader, MenuItem, Radio, RadioGroup, Rating, Select, Slider, Switch, TextField, ToggleButton, ToggleButtonGroup } from "@mui/material";
import { DataGrid } from "@mui/x-data-grid";
import { DateCalendar, DatePicker, DateTimePicker, LocalizationProvider, TimePicker } from "@mui/x-date-pickers";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import dayjs from "dayjs";
import { useState } from "react";
import { CITIES, COLOURS, GROUPS, INITIAL_DATE, ITEMS, ROWS, reportCell, reportValue, LONG_ROWS } from "./shared/data.js";
import { renderWidget, useRemoteCities } from "./shared/react.jsx";

const reportEvent = (event) => reportValue(event.target.value);
const reportSecond = (_, value) => reportValue(value);
const withFormat = (format) => ({ label: "Choice", onChange: (date) => reportValue(date?.format(format)) });
const dateProps = withFormat("YYYY-MM-DD");
const renderItems = (labels) => labels.map((label) => <MenuItem key={label} value={label}>{label}</MenuItem>);

const Dropdown = (props) => (
  <FormControl sx={{ width: 320 }}>
    <InputLabel id="choice">Choice</InputLabel>
    <Select labelId="choice" label="Choice" defaultValue="" onChange={reportEvent} {...props} />
  </FormControl>
);
const Search = (props) => (
  <Autocomplete sx={{ width: 420 }} options={CITIES} onChange={reportSecond} renderInput={(input) => <TextField {...input} label="Choice" />} {...props} />
);

function RemoteSearch() {
  const [cities, search] = useRemoteCities();
  return <Search options={cities} filterOptions={(options) => options} onInputChange={(_, text) => search(text)} />;
}

function Checklist() {
  const [value, setValue] = useState(["Red"]);
  const onChange = (event) => { setValue(event.target.value); reportEvent(event); };
  return (
    <Dropdown multiple value={value} onChange={onChange} renderValue={(labels) => labels.join(", ")}>
      {COLOURS.map((label) => <MenuItem key={label} value={label}><Checkbox checked={value.includes(label)} /><ListItemText primary={label} /></MenuItem>)}
    </Dropdown>
  );
}

function Segmented() {
  const [value, setValue] = useState(null);
  return (
    <ToggleButtonGroup exclusive aria-label="Choice" value={value} onChange={(_, next) => { setValue(next); reportValue(next); }}>
      {COLOURS.map((label) => <ToggleButton key={label} value={label}>{label}</ToggleButton>)}
    </ToggleButtonGroup>
  );
}

const COLUMNS = [
  { field: "Part" },
  { field: "Stock", type: "number", editable: true },
  { field: "Note", editable: true, width: 160 },
  { field: "Colour", type: "singleSelect", valueOptions: COLOURS, editable: true, width: 130 },
  { field: "Due", type: "date", editable: true, width: 150, valueGetter: (value) => dayjs(value).toDate() },
];
function reportRow(row, oldRow) {
  const column = Object.keys(row).find((key) => row[key] !== oldRow[key]);
  if (column) reportCell(row, column, row[column]);
  return row;
}
const Grid = ({ rows }) => <div style={{ height: 330 }}><DataGrid rows={rows} columns={COLUMNS} processRowUpdate={reportRow} /></div>;

const Provider = ({ children }) => <LocalizationProvider dateAdapter={AdapterDayjs}>{children}</LocalizationProvider>;
const mountPage = (widgets) => renderWidget(widgets, Provider);

mountPage({
  select: () => <Dropdown>{renderItems(COLOURS)}</Dropdown>,
  preset: () => <Dropdown defaultValue="Red">{renderItems(COLOURS)}</Dropdown>,
  grouped: () => <Dropdown>{Object.entries(GROUPS).flatMap(([name, cities]) => [<ListSubheader key={name}>{name}</ListSubheader>, ...renderItems(cities)])}</Dropdown>,
  search: Search,
  remote: RemoteSearch,
  multiple: () => <Search multiple defaultValue={["Lima"]} filterSelectedOptions />,
  checklist: Checklist,
  tags: () => <Search multiple freeSolo options={[]} />,
  virtual: () => <Search options={ITEMS} />,
  suggest: () => <Search freeSolo onInputChange={reportSecond} />,
  date: () => <DatePicker {...dateProps} referenceDate={dayjs(INITIAL_DATE)} />,
  day_first: () => <DatePicker {...dateProps} format="DD.MM.YYYY" defaultValue={dayjs("2027-01-31")} />,
  inline_calendar: () => <DateCalendar onChange={dateProps.onChange} />,
  time: () => <TimePicker {...withFormat("HH:mm")} />,
  datetime: () => <DateTimePicker {...withFormat("YYYY-MM-DD HH:mm")} />,
  rating: () => <Rating name="choice" onChange={reportSecond} />,
  slider: () => <Slider aria-label="Choice" onChange={reportSecond} />,
  number: () => <TextField label="Choice" type="number" onChange={reportEvent} />,
  toggle: () => <FormControlLabel label="Choice" control={<Switch onChange={reportSecond} />} />,
  radios: () => <FormControl><FormLabel id="choice">Choice</FormLabel><RadioGroup aria-labelledby="choice" onChange={reportEvent}>{COLOURS.map((label) => <FormControlLabel key={label} value={label} label={label} control={<Radio />} />)}</RadioGroup></FormControl>,
  segmented: Segmented,
  text: () => <TextField label="Choice" multiline onChange={reportEvent} />,
  grid: () => <Grid rows={ROWS} />,
  long_grid: () => <Grid rows={LONG_ROWS} />,
});
