/** Posts a form's values and returns the message for the user. */
export async function submitForm(form, values) {
  try {
    const response = await fetch(`/api/${form}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(values),
    });
    const body = await response.json();
    return { ok: response.ok, text: body.message ?? body.error };
  } catch {
    return { ok: false, text: "Something went wrong." };
  }
}
