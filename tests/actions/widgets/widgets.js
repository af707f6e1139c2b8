// Each function renders one widget in #slot. No option or day has a role unless the widget says so.

window.state = null;

function createFrame(content) {
  $("#slot").innerHTML =
    `<div id=frame style="border:1px solid;width:300px;min-height:24px;position:relative">${content}</div>
    <div id=popup hidden style="position:absolute;background:white;border:1px solid"></div>`;
  $("#popup").onmousedown = (event) => event.preventDefault();
  return [$("#frame"), $("#popup")];
}

/** A select that filters its options, and discards the filter text when it loses the focus unless `keepsText`. */
window.createSelect = ({ labels, selected = [], isMultiple, keepsText, ignored = [], delay = 0 }) => {
  const [, popup] = createFrame(
    `<span id=chips></span><input role=combobox aria-label=Choice style="border:0;width:90px">`,
  );
  const input = $("input");
  const render = () => {
    state = isMultiple ? selected.toSorted() : (selected[0] ?? null);
    const remove = isMultiple ? "<i class=remove style=cursor:pointer>×</i>" : "";
    $("#chips").innerHTML = selected.map((label) => `<span style=margin:6px><b>${label}</b> ${remove}</span>`).join("");
  };
  const showOptions = () => {
    const matches = labels.filter((label) => label.includes(input.value) && !(isMultiple && selected.includes(label)));
    popup.innerHTML = matches.map((label) => `<div class=item style=cursor:pointer>${label}</div>`).join("");
    popup.hidden = false;
  };
  input.onclick = () => !keepsText && showOptions();
  input.oninput = () => {
    if (keepsText) state = input.value;
    setTimeout(showOptions, delay);
  };
  input.onblur = () => {
    popup.hidden = true;
    if (!keepsText) input.value = "";
  };
  popup.onclick = ({ target: { textContent: label } }) => {
    if (ignored.includes(label)) return;
    selected = isMultiple ? [...selected, label] : [label];
    input.value = "";
    popup.hidden = true;
    render();
  };
  $("#chips").onclick = ({ target }) => {
    selected = selected.filter((label) => label !== target.previousElementSibling?.textContent);
    render();
  };
  render();
};

/** A select with no filter, whose list renders only the options in view. */
window.createVirtualSelect = () => {
  const [frame, popup] = createFrame("Choose");
  Object.assign(frame, { role: "combobox", ariaLabel: "Choice", tabIndex: 0 });
  popup.innerHTML = `<div role=listbox style="height:120px;width:200px;overflow:auto"><div style="height:6000px;box-sizing:border-box"></div></div>`;
  const list = popup.firstChild;
  list.onscroll = frame.onclick = () => {
    const start = Math.floor(list.scrollTop / 20);
    const options = Array.from(
      { length: 7 },
      (_, index) => `<div role=option style=height:20px>Bay ${start + index}</div>`,
    );
    list.firstChild.style.paddingTop = `${start * 20}px`;
    list.firstChild.innerHTML = options.join("");
    popup.hidden = false;
  };
  list.onclick = ({ target }) => {
    state = frame.textContent = target.textContent;
    list.onscroll = null;
    popup.hidden = true;
  };
};

/** A select with no roles, whose outline is an overlay and whose list starts transparent. */
window.createPlainSelect = ({ labels }) => {
  const [frame, popup] = createFrame(`<div class=plain-select style=cursor:pointer>Choose</div>
    <div role=progressbar style=height:0;overflow:hidden></div>
    <div style="position:absolute;inset:0;border:1px solid;pointer-events:none"></div>`);
  frame.style.border = "0";
  popup.innerHTML = labels.map((label) => `<div class=item style=cursor:pointer>${label}</div>`).join("");
  frame.onclick = () => {
    Object.assign(popup.style, { opacity: 0, transition: "opacity 50ms 80ms" });
    popup.hidden = false;
    popup.getBoundingClientRect();
    popup.style.opacity = 1;
  };
  popup.onclick = ({ target }) => {
    state = frame.firstChild.textContent = target.textContent;
    popup.hidden = true;
  };
};

window.createCascade = ({ tree }) => {
  const [frame, popup] = createFrame("Choose");
  Object.assign(frame, { role: "combobox", ariaLabel: "Choice", tabIndex: 0 });
  const showLevel = (path) => {
    const node = path.reduce((parent, label) => parent[label], tree);
    popup.hidden = !node;
    if (!node) state = frame.textContent = path.join(" / ");
    while (popup.children[path.length]) popup.lastChild.remove();
    const menu = popup.appendChild(Object.assign(document.createElement("ul"), { role: "menu", style: "float:left" }));
    for (const [label, children] of Object.entries(node ?? {})) {
      const properties = { role: "menuitem", textContent: label, ariaHasPopup: String(!!children) };
      menu.append(
        Object.assign(document.createElement("li"), properties, { onclick: () => showLevel([...path, label]) }),
      );
    }
  };
  frame.onclick = () => showLevel([]);
};

/** A read-only date field. Its calendar has week numbers, the days of adjacent months, and no Sundays. */
window.createCalendar = ({ language, isRange, hasNumericHeader }) => {
  const inputs = ["Choice", "End"].slice(0, isRange ? 2 : 1);
  const [frame, popup] = createFrame(
    inputs.map((name) => `<input aria-label=${name} ${isRange ? "" : "readonly"} size=10 style=border:0>`).join(""),
  );
  const month = new Date(2027, 2, 1);
  let days = [];
  const render = () => {
    const cells = Array.from({ length: 42 }, (_, index) => {
      const day = new Date(month.getFullYear(), month.getMonth(), index + 1 - month.getDay());
      const week = index % 7 ? "" : `<tr><td>${9 + index / 7}`;
      return `${week}<td class="${day.getDay() ? "day" : "disabled"}" data-time=${+day}>${day.getDate()}`;
    });
    const header = hasNumericHeader
      ? `<span><b style=margin:9px>${month.getFullYear()}</b>-<b style=margin:9px>${month.getMonth() + 1}</b></span>`
      : month.toLocaleDateString(language, { month: "long", year: "numeric" });
    popup.innerHTML = `<button type=button value=-1>‹</button> ${header} <button type=button value=1>›</button><table>${cells.join("")}</table>`;
    popup.hidden = false;
  };
  const showDays = () => {
    for (const [index, input] of frame.querySelectorAll("input").entries())
      input.value = state ? new Date(`${[state].flat()[index]}T12:00`).toLocaleDateString(language) : "";
  };
  frame.onclick = render;
  frame.addEventListener("focusout", () => {
    [popup.hidden, days] = [true, []];
    showDays();
  });
  popup.onclick = ({ target }) => {
    if (target.value) render(month.setMonth(month.getMonth() + Number(target.value)));
    if (!target.matches(".day") || days.push(new Date(+target.dataset.time).toLocaleDateString("sv")) < inputs.length)
      return;
    [state, popup.hidden, days] = [isRange ? days : days[0], true, []];
    showDays();
  };
};

window.createSegments = () => {
  const names = ["Day", "Month", "Year"];
  const [frame] = createFrame(
    names.map((name) => `<span role=spinbutton contenteditable aria-label=${name}>--</span>`).join("."),
  );
  Object.assign(frame, { role: "group", ariaLabel: "Choice" });
  frame.oninput = () => {
    state = frame.textContent.split(".").reverse().join("-");
  };
};

/** Stars with no roles, which preview the rating under the pointer. */
window.createRating = () => {
  const [frame] = createFrame("<span style=cursor:pointer>☆</span>".repeat(5));
  Object.assign(frame, { role: "group", ariaLabel: "Choice" });
  const stars = [...frame.children];
  const show = (count) => {
    for (const [index, star] of stars.entries()) star.firstChild.data = index < count ? "★" : "☆";
  };
  frame.onmousemove = ({ target }) => show(stars.indexOf(target) + 1);
  frame.onmouseleave = () => show(state);
  frame.onclick = ({ target }) => {
    if (target !== stars[4]) state = stars.indexOf(target) + 1; // five stars are refused
  };
};

/** A grid that renders only the rows and the columns in view, and edits a cell on a double click. */
window.createGrid = () => {
  const edits = {};
  $("#slot").innerHTML =
    `<div role=grid aria-label=Choice style="height:150px;width:400px;overflow:auto"><div style="height:6000px;width:3000px;position:relative"></div></div>`;
  const grid = $("[role=grid]");
  grid.onscroll = () => {
    const [firstRow, firstColumn] = [Math.floor(grid.scrollTop / 30), Math.floor(grid.scrollLeft / 100)];
    const columns = [0, 1, 2, 3].map((offset) => offset && firstColumn + offset);
    const renderRow = (row, offset) => {
      const role = offset ? "gridcell" : "columnheader";
      const getText = (column) =>
        offset ? (column ? (edits[[row, column]] ?? "") : `Part ${row}`) : column ? `Week ${column}` : "Part";
      const cells = columns.map(
        (column) => `<div role=${role} data-key=${[row, column]} style=width:95px;height:28px>${getText(column)}</div>`,
      );
      return `<div role=row style="display:flex;position:absolute;top:${grid.scrollTop + offset * 30}px;left:${grid.scrollLeft}px">${cells.join("")}</div>`;
    };
    grid.firstChild.innerHTML = [0, 1, 2, 3, 4].map((offset) => renderRow(firstRow + offset, offset)).join("");
  };
  $("#slot").ondblclick = ({ target: cell }) => {
    if (cell.dataset.key.endsWith(",0")) return;
    cell.innerHTML = "<input size=4>";
    cell.firstChild.focus();
    cell.firstChild.onkeydown = ({ key, target: { value } }) => {
      if (key !== "Enter") return;
      edits[cell.dataset.key] = value;
      state = `${cell.dataset.key}=${value}`;
      setTimeout(grid.onscroll);
    };
  };
  grid.onscroll();
};
