// Shows one run, and takes the user's approval. Every text from the server is set as text, never as markup.

const RETRY_DELAY = 1000;
/** A click that was aimed at the previous question must not answer the next one. */
const ARMING_DELAY = 600;
const STATUS_LABELS = {
  running: "Running",
  paused: "Needs the agent",
  done: "Done",
  failed: "Failed",
  aborted: "Stopped",
};
const HIDDEN_CHARACTERS = /[\u202a-\u202e\u2066-\u2069]|(?![\n\t])\p{Cc}/gu;

const getElement = (id) => document.getElementById(id);
let runId = "";
let state = {};
let armingTime = 0;
let isFollowing = true;

/** A character that would reorder or hide other text is shown as its code. */
function setText(element, text) {
  element.textContent = text.replace(HIDDEN_CHARACTERS, (character) => `\\u{${character.codePointAt(0).toString(16)}}`);
  return element;
}

const createElement = (tagName, text = "") => setText(document.createElement(tagName), text);

function createRow(cells) {
  const [row, [label, ...texts]] = [createElement("tr"), [cells].flat()];
  const isLabelOnly = texts.every((text) => text === null);
  const valueCells = isLabelOnly ? [] : texts.map((text) => createElement("td", text ?? "(none)"));
  row.append(Object.assign(createElement("th", label), { scope: "row" }), ...valueCells);
  return row;
}

/** Fills the list or table of a section, and hides the section if it is empty. */
function renderSection(id, children) {
  const section = getElement(id);
  section.hidden = !children.length;
  section.querySelector("tbody, ol, ul").replaceChildren(...children);
}

/** A host's content security policy may forbid every image URL, so the screenshot is drawn from its bytes. */
async function drawScreenshot(canvas, screenshot) {
  const bytes = Uint8Array.from(atob(screenshot), (character) => character.charCodeAt(0));
  const bitmap = await createImageBitmap(new Blob([bytes]));
  if (screenshot !== state.screenshot) return;
  Object.assign(canvas, { width: bitmap.width, height: bitmap.height }).getContext("2d").drawImage(bitmap, 0, 0);
}

function renderScreenshot({ screenshot, size, boxes, candidates, targetRef }) {
  const figure = getElement("screenshot");
  figure.hidden = !screenshot;
  if (!screenshot) return;
  drawScreenshot(figure.querySelector("canvas"), screenshot);
  const marks = [[targetRef, ""], ...candidates.map(({ ref }, index) => [ref, String(index + 1)])]
    .filter(([ref]) => boxes[ref])
    .map(([ref, label]) => {
      const mark = createElement("div");
      for (const [index, property] of ["left", "top", "width", "height"].entries())
        mark.style[property] = `${(100 * boxes[ref][index]) / size[index % 2]}%`;
      if (label) mark.append(createElement("span", label));
      return mark;
    });
  getElement("marks").replaceChildren(...marks);
}

function renderButtons({ site, canApproveAll, recordCount, canVary }) {
  const hasRecords = recordCount > 1;
  getElement("answers").hidden = !site;
  getElement("varies-label").hidden = !canVary;
  getElement("approve-all").hidden = !canApproveAll;
  setText(getElement("approve-all"), hasRecords ? `Approve all ${recordCount}` : "Approve with the later steps");
  setText(getElement("approve"), hasRecords && canApproveAll ? "Approve only the first" : "Approve");
}

function renderState(newState) {
  if (newState.question !== state.question) {
    armingTime = performance.now() + ARMING_DELAY;
    getElement("varies").checked = getElement("answers").disabled = false;
    getElement("answers").classList.add("arming");
    setTimeout(() => getElement("answers").classList.remove("arming"), ARMING_DELAY);
    setText(getElement("error"), "");
  }
  state = newState;
  const { values = [], differences = [], recordValues = [], records = [], candidates = [], recordCount = 0 } = state;
  const omittedRecords =
    recordCount > records.length && records.length ? [`and ${recordCount - records.length} more`] : [];
  getElement("card").hidden = false;
  getElement("card").dataset.status = state.site ? "approval" : state.status;
  setText(getElement("routine"), state.routine);
  setText(getElement("status"), state.site ? "Needs your approval" : (STATUS_LABELS[state.status] ?? state.status));
  setText(getElement("site"), state.site ?? "");
  setText(getElement("step"), state.step ?? (state.status === "running" ? state.progress : ""));
  Object.assign(getElement("progress"), { hidden: state.status !== "running", max: state.totalCount || 1 });
  if (state.totalCount) getElement("progress").value = state.completedCount;
  else getElement("progress").removeAttribute("value");
  renderScreenshot(state);
  renderSection("differences", differences.map(createRow));
  renderSection("values", values.map(createRow));
  renderSection("record-values", recordValues.map(createRow));
  for (const [id, texts] of Object.entries({
    records: [...records, ...omittedRecords],
    candidates: candidates.map((candidate) => candidate.label ?? candidate),
    notes: state.notes,
  }))
    renderSection(
      id,
      texts.map((text) => createElement("li", text.trim())),
    );
  renderButtons(state);
}

/** Until the tool's result names the run, only the progress of the run under way is shown. */
async function followRun() {
  const followedId = runId;
  while (isFollowing && runId === followedId) {
    try {
      const newState = await host.callTool("card_state", { run: followedId, revision: state.revision ?? "" });
      if (runId !== followedId || !isFollowing) return;
      const isShown = followedId || newState.status === "running";
      if (isShown) renderState(newState);
      if (followedId && !["running", "paused"].includes(newState.status)) return;
      if (isShown) continue;
    } catch (error) {
      if (error.isRefusal) return renderUnavailable();
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_DELAY));
  }
}

function renderUnavailable() {
  if (runId) renderState({ routine: `Run ${runId}`, status: "No longer open", notes: [] });
}

async function sendAnswer(answer) {
  if (performance.now() < armingTime) return;
  const { run, question } = state;
  getElement("answers").disabled = true;
  getElement("status").focus();
  try {
    const { isAwaited } = await host.callTool("card_answer", {
      run,
      question,
      answer,
      varies: getElement("varies").checked,
    });
    const text = `I ${answer === "decline" ? "declined" : "approved"} run ${run} on the card. routine_resume gives its result.`;
    // A host may not take messages. The card shows the result in any case.
    if (!isAwaited) host.sendRequest("ui/message", { role: "user", content: [{ type: "text", text }] }).catch(() => {});
  } catch (error) {
    setText(getElement("error"), error.message);
    getElement("answers").disabled = false;
  }
}

function applyHostContext({ theme, styles }) {
  if (theme) document.documentElement.style.colorScheme = theme;
  for (const [name, value] of Object.entries(styles?.variables ?? {}))
    document.documentElement.style.setProperty(name, value);
}

/** A call that only went on waiting gets no card of its own, since an earlier one shows that progress. */
let isWaitingCall = false;

host.handlers = {
  "ui/notifications/host-context-changed": applyHostContext,
  "ui/notifications/tool-input": ({ arguments: input = {} }) => {
    isWaitingCall = !!input.run && !input.action && !input.ref;
  },
  // The run's id is read from the text, which is all that some hosts pass on.
  "ui/notifications/tool-result": ({ content = [] }) => {
    const [, status, id] = /^(\w+) run=(\w+)/.exec(content[0]?.text ?? "") ?? [];
    if (!id || (isWaitingCall && status === "running")) {
      isFollowing = false;
      getElement("card").hidden = true;
      return;
    }
    [runId, state.revision] = [id, ""];
    followRun();
  },
  "ui/notifications/tool-cancelled": () => {
    runId = state.run ?? "";
    isFollowing = !!runId;
    followRun();
  },
  "ui/resource-teardown": () => {
    isFollowing = false;
  },
};

getElement("approve").onclick = () => sendAnswer("approve");
getElement("approve-all").onclick = () => sendAnswer("approve_all");
getElement("decline").onclick = () => sendAnswer("decline");

const appInfo = { name: "surefoot-run-card", version: "1" };
host.sendRequest("ui/initialize", { appInfo, appCapabilities: {}, protocolVersion: "2026-01-26" }).then((result) => {
  applyHostContext(result.hostContext ?? {});
  host.sendNotification("ui/notifications/initialized");
  new ResizeObserver(() => {
    const height = Math.ceil(document.body.getBoundingClientRect().height);
    host.sendNotification("ui/notifications/size-changed", { height });
  }).observe(document.body);
  followRun();
});
