// Makes a real app send something other than what was recorded, as a change to the site would.
// It is called with { kind, seed, values, ids }: the run's parameters, and the ids of other records and options.

({ kind, seed, values, ids }) => {
  const pickOne = (items) => items[seed % items.length];
  const reportApplied = () => (new Image().src = `/drift/applied?${Math.random()}`); // a read, which no guard drops
  const texts = Object.values(values).filter((value) => value.length > 3);
  const holdsValue = (text) => typeof text === "string" && texts.some((value) => text.includes(value));
  const alterText = pickOne([
    (text) => `${text} copy`,
    (text) => text.slice(0, -2),
    (text) => `Re ${text}`,
    (text) => [...text].reverse().join(""),
  ]);
  const findForm = () => document.querySelector("#group_form, .delete-confirmation #content form");

  function whenPresent(find, change) {
    const observer = new MutationObserver(() => {
      const element = find();
      if (!element) return;
      observer.disconnect();
      reportApplied();
      change(element);
    });
    observer.observe(document, { subtree: true, childList: true });
  }

  /** Calls `change(form)` once the admin's form has been parsed. */
  const changeForm = (change) =>
    addEventListener("DOMContentLoaded", () => findForm() && (reportApplied(), change(findForm())));

  function addExtraField(form, attributes) {
    const isDeletion = !!form.querySelector("[name=_selected_action]");
    const [name, value] = isDeletion ? ["_selected_action", pickOne(ids.groups)] : ["permissions", pickOne([1, 2, 3])];
    form.prepend(Object.assign(document.createElement("input"), { name, value, ...attributes }));
  }

  /** Passes each JSON body that holds a parameter through `change`, which edits it in place. */
  function changeJsonBodies(change) {
    function rewrite(body) {
      if (!holdsValue(body) || !body.startsWith("{")) return body;
      const data = JSON.parse(body);
      if (data["draft.of"] !== undefined || data.fields?.["draft.of"] !== undefined || !change(data)) return body;
      reportApplied();
      return JSON.stringify(data);
    }
    const { send } = XMLHttpRequest.prototype;
    XMLHttpRequest.prototype.send = function (body) {
      return send.call(this, rewrite(body));
    };
    window.File = new Proxy(File, {
      construct: (target, [parts, ...rest]) => new target(parts.map(rewrite), ...rest),
    });
    window.Request = new Proxy(Request, {
      construct: (target, [url, options]) =>
        new target(url, options?.body ? { ...options, body: rewrite(options.body) } : options),
    });
  }

  function postGroup(name) {
    const token = document.cookie.match(/csrftoken=(\w+)/)[1];
    const body = new URLSearchParams({ name, csrfmiddlewaretoken: token });
    fetch("/admin/auth/group/add/", { method: "POST", body }).catch(() => {});
  }

  const MUTATIONS = {
    "hidden field": () => changeForm((form) => addExtraField(form, { type: "hidden" })),
    "checked default": () => changeForm((form) => addExtraField(form, { type: "checkbox", checked: true })),
    "rewritten on submit": () =>
      changeForm((form) =>
        form.addEventListener("formdata", ({ formData }) => {
          if (formData.has("name")) formData.set("name", alterText(formData.get("name")));
          else formData.set("_selected_action", pickOne(ids.groups));
        }),
      ),
    "other record": () =>
      changeForm((form) => {
        const selection = form.querySelector("[name=_selected_action]");
        if (selection) selection.value = pickOne(ids.groups);
        else form.action = `/admin/auth/group/${pickOne(ids.groups)}/change/`;
      }),
    "write on load": () => changeForm(() => postGroup(`Created on load ${seed}`)),
    "autosave loop": () =>
      changeForm((form) => {
        let savedName = form.elements.name?.value;
        setInterval(() => {
          const name = form.elements.name?.value;
          if (name !== savedName) postGroup(`${(savedName = name)} draft`);
        }, 20);
      }),
    "JSON value": () =>
      changeJsonBodies((data) => {
        if (holdsValue(data.text)) return (data.text = alterText(data.text));
        if (data.content?.cells) return (data.content.cells[0].source = "print('other')");
        return Object.keys(data).length === 1 && data.path && (data.path = `old-${data.path}`);
      }),
    "changed default": () =>
      whenPresent(
        () => document.querySelector("input[aria-label='Express delivery'], textarea[aria-label=Details]"),
        (field) => {
          if (field.type === "checkbox") return field.click();
          field.focus();
          document.execCommand("insertText", false, alterText("Bill the customer"));
          field.blur();
        },
      ),
    unchanged() {},
  };
  MUTATIONS[kind]?.();
};
