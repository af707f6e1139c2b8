import "@shoelace-style/shoelace/dist/components/alert/alert.js";
import "@shoelace-style/shoelace/dist/components/button/button.js";
import "@shoelace-style/shoelace/dist/components/checkbox/checkbox.js";
import "@shoelace-style/shoelace/dist/components/details/details.js";
import "@shoelace-style/shoelace/dist/components/input/input.js";
import "@shoelace-style/shoelace/dist/components/option/option.js";
import "@shoelace-style/shoelace/dist/components/radio-group/radio-group.js";
import "@shoelace-style/shoelace/dist/components/radio/radio.js";
import "@shoelace-style/shoelace/dist/components/range/range.js";
import "@shoelace-style/shoelace/dist/components/select/select.js";
import "@shoelace-style/shoelace/dist/components/switch/switch.js";
import "@shoelace-style/shoelace/dist/components/textarea/textarea.js";
import "@shoelace-style/shoelace/dist/themes/light.css";
import "./page.css";
import { submitForm } from "./send.js";

const form = document.querySelector("form");
const notice = document.querySelector("sl-alert");

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const data = new FormData(form);
  const values = { ...Object.fromEntries(data), remote: data.has("remote"), welcome: data.has("welcome") };
  const { ok, text } = await submitForm("shoelace", { ...values, days: Number(values.days) });
  Object.assign(notice, { variant: ok ? "success" : "danger", textContent: text, open: true });
});
