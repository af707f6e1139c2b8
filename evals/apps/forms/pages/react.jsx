import {
  Alert,
  Autocomplete,
  Button,
  Checkbox,
  Dialog,
  DialogActions,
  DialogTitle,
  FormControlLabel,
  MenuItem,
  Radio,
  RadioGroup,
  Slider,
  Switch,
  TextField,
} from "@mui/material";
import { useState } from "react";
import DatePicker from "react-datepicker";
import "react-datepicker/dist/react-datepicker.css";
import { createRoot } from "react-dom/client";
import { IMaskInput } from "react-imask";
import Select from "react-select";
import "./page.css";
import { submitForm } from "./send.js";

const CITIES = ["Lima", "Lisbon", "London", "Oslo", "Tokyo"];
const EXTRAS = ["Bicycle", "Lounge", "Meal"].map((label) => ({ label, value: label }));
const EMPTY = {
  name: "",
  phone: "",
  destination: null,
  cabin: "Economy",
  extras: [],
  departure: null,
  seat: "Aisle",
  bags: 0,
  insurance: false,
  updates: false,
  notes: "",
};

function Booking() {
  const [values, setValues] = useState(EMPTY);
  const [confirming, setConfirming] = useState(false);
  const [outcome, setOutcome] = useState(null);
  const createSetter = (key) => (value) => setValues((current) => ({ ...current, [key]: value }));
  const bindEventValue = (key) => ({ value: values[key], onChange: (event) => createSetter(key)(event.target.value) });
  const bindArgumentValue = (key) => ({ value: values[key], onChange: (_, value) => createSetter(key)(value) });
  const bindChecked = (key) => ({ checked: values[key], onChange: (_, checked) => createSetter(key)(checked) });

  function openConfirmation(event) {
    event.preventDefault();
    setOutcome(null);
    setConfirming(true);
  }

  async function submitBooking() {
    setConfirming(false);
    const extras = values.extras.map((extra) => extra.value);
    setOutcome(
      await submitForm("react", { ...values, extras, departure: values.departure?.toLocaleDateString("sv") ?? null }),
    );
  }

  return (
    <form className="stack" aria-label="Booking" onSubmit={openConfirmation}>
      <h1>Book a trip</h1>
      <TextField label="Name" required {...bindEventValue("name")} />
      <label>
        Phone <IMaskInput mask="(000) 000-0000" value={values.phone} onAccept={createSetter("phone")} />
      </label>
      <Autocomplete
        options={CITIES}
        renderInput={(params) => <TextField {...params} label="Destination" />}
        {...bindArgumentValue("destination")}
      />
      <TextField select label="Cabin" {...bindEventValue("cabin")}>
        {["Economy", "Business", "First"].map((cabin) => (
          <MenuItem key={cabin} value={cabin}>
            {cabin}
          </MenuItem>
        ))}
      </TextField>
      <div>
        <label htmlFor="extras">Extras</label>
        <Select inputId="extras" isMulti options={EXTRAS} value={values.extras} onChange={createSetter("extras")} />
      </div>
      <div>
        <label htmlFor="departure">Departure </label>
        <DatePicker
          id="departure"
          dateFormat="yyyy-MM-dd"
          selected={values.departure}
          onChange={createSetter("departure")}
        />
      </div>
      <RadioGroup row aria-label="Seat" {...bindArgumentValue("seat")}>
        <FormControlLabel value="Aisle" label="Aisle" control={<Radio />} />
        <FormControlLabel value="Window" label="Window" control={<Radio />} />
      </RadioGroup>
      <div>
        <span id="bags">Bags</span>
        <Slider aria-labelledby="bags" marks max={5} {...bindArgumentValue("bags")} />
      </div>
      <FormControlLabel label="Travel insurance" control={<Checkbox {...bindChecked("insurance")} />} />
      <FormControlLabel label="Text me updates" control={<Switch {...bindChecked("updates")} />} />
      <TextField label="Notes" multiline {...bindEventValue("notes")} />
      <Button type="submit" variant="contained">
        Review
      </Button>
      {outcome && (
        <Alert severity={outcome.ok ? "success" : "error"} role={outcome.ok ? "status" : "alert"}>
          {outcome.text}
        </Alert>
      )}
      <Dialog open={confirming} onClose={() => setConfirming(false)}>
        <DialogTitle>Book this trip?</DialogTitle>
        <DialogActions>
          <Button onClick={() => setConfirming(false)}>Back</Button>
          <Button onClick={submitBooking}>Book</Button>
        </DialogActions>
      </Dialog>
    </form>
  );
}

createRoot(document.querySelector("main")).render(<Booking />);
