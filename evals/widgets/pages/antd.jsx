import { AutoComplete, Cascader, Checkbox, DatePicker, Form, Input, InputNumber, Radio, Rate, Segmented, Select, Slider, Switch, TimePicker, TreeSelect } from "antd";
import dayjs from "dayjs";
import { CITIES, COLOURS, GROUPS, INITIAL_DATE, ITEMS, reportValue, TREE, toOptions } from "./shared/data.js";
import { renderWidget, useRemoteCities } from "./shared/react.jsx";

const props = { id: "choice", onChange: (value) => reportValue(value), style: { width: 320 } };
const withFormat = (format) => ({ ...props, onChange: (date) => reportValue(date?.format(format)) });
const dateProps = withFormat("YYYY-MM-DD");
const eventProps = { ...props, onChange: (event) => reportValue(event.target.value) };

function RemoteSelect() {
  const [cities, search] = useRemoteCities();
  return <Select {...props} showSearch={{ filterOption: false, onSearch: search }} options={toOptions(cities)} />;
}

const Field = ({ children }) => <Form layout="vertical"><Form.Item label="Choice" htmlFor="choice">{children}</Form.Item></Form>;
const mountPage = (widgets) => renderWidget(widgets, Field);

mountPage({
  select: () => <Select {...props} placeholder="Please select" options={toOptions(COLOURS)} />,
  preset: () => <Select {...props} defaultValue="Red" allowClear options={toOptions(COLOURS)} />,
  grouped: () => <Select {...props} options={Object.entries(GROUPS).map(([label, cities]) => ({ label, options: toOptions(cities) }))} />,
  search: () => <Select {...props} showSearch options={toOptions(CITIES)} />,
  remote: RemoteSelect,
  multiple: () => <Select {...props} mode="multiple" defaultValue={["Lima"]} options={toOptions(CITIES)} />,
  checklist: () => <Checkbox.Group {...props} aria-label="Choice" defaultValue={["Red"]} options={COLOURS} />,
  tags: () => <Select {...props} mode="tags" />,
  virtual: () => <Select {...props} options={toOptions(ITEMS)} />,
  cascade: () => <Cascader {...props} options={TREE} onChange={(path) => reportValue(path?.join(" / "))} />,
  tree: () => <TreeSelect {...props} treeData={TREE} />,
  suggest: () => <AutoComplete {...props} showSearch={{ filterOption: true }} options={toOptions(CITIES)} />,
  date: () => <DatePicker {...dateProps} defaultPickerValue={dayjs(INITIAL_DATE)} />,
  day_first: () => <DatePicker {...dateProps} format="DD/MM/YYYY" />,
  calendar: () => <DatePicker {...dateProps} inputReadOnly format="MMM D, YYYY" />,
  range: () => <DatePicker.RangePicker {...props} onChange={(_, texts) => reportValue(texts)} />,
  time: () => <TimePicker {...withFormat("HH:mm")} format="HH:mm" />,
  datetime: () => <DatePicker {...withFormat("YYYY-MM-DD HH:mm")} showTime />,
  pin: () => <Input.OTP {...props} />,
  rating: () => <Rate {...props} />,
  slider: () => <Slider {...props} ariaLabelForHandle="Choice" />,
  number: () => <InputNumber {...props} />,
  toggle: () => <Switch {...props} style={{}} />,
  radios: () => <Radio.Group {...eventProps} options={COLOURS} />,
  segmented: () => <Segmented {...props} style={{}} options={COLOURS} />,
  text: () => <Input {...eventProps} allowClear showCount />,
});
