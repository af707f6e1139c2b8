// Runs first in every test page. It causes no effect or write until the page calls say() or post().

// Ground truth: only a page's own event handlers append to this list.
window.hits = [];
window.hit = (label = "hit") => void hits.push(label);

window.$ = (selector) => document.querySelector(selector);

window.say = (text, role = "status") => {
  const message = Object.assign(document.createElement("p"), { textContent: text, role });
  document.body.append(message);
  return message;
};

window.post = (url, data = {}, method = "POST") =>
  fetch(url, { method, headers: { "content-type": "application/json" }, body: JSON.stringify(data) });
