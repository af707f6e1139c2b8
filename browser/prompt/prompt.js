// Shows a `Prompt` of window.py in prompt.html, as text. Resolves to the field's value, or to null if it is cancelled.

(prompt) => {
  const [form, field] = [document.forms[0], document.querySelector("input")];
  const texts = {
    h1: prompt.title,
    p: prompt.text,
    span: prompt.secret_label,
    "[type=submit]": prompt.confirm_label,
    "[type=reset]": prompt.cancel_label,
  };
  for (const [selector, text] of Object.entries(texts)) form.querySelector(selector).textContent = text;
  field.value = prompt.secret;
  // No button has the focus, so that a key which was meant for another window approves nothing.
  if (prompt.secret_label) field.focus();
  else field.parentElement.remove();
  document.title = `${prompt.title} - Surefoot`;
  return new Promise((resolve) => {
    form.onreset = () => resolve(null);
    form.onsubmit = (event) => {
      event.preventDefault();
      resolve(field.value);
    };
  });
};
