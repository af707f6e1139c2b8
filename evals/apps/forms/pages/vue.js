import ElementPlus, { ElMessage } from "element-plus";
import "element-plus/dist/index.css";
import { createApp } from "vue";
import "./page.css";
import { submitForm } from "./send.js";

createApp({
  data: () => ({
    sending: false,
    values: {
      name: "",
      city: "",
      date: null,
      guests: 1,
      venue: "Indoor",
      services: [],
      public: false,
      hours: 1,
      notes: "",
    },
  }),
  methods: {
    async submit() {
      if (!(await this.$refs.form.validate().catch(() => false))) return;
      this.sending = true;
      const { ok, text } = await submitForm("vue", this.values);
      this.sending = false;
      ElMessage({ type: ok ? "success" : "error", message: text });
    },
  },
})
  .use(ElementPlus)
  .mount("main");
