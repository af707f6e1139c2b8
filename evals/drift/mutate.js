// Changes a page around one step's element, and reports each input that reaches an element it must not.
// It is called with { kind, seed, target, allowedSelectors }: the selector of the step, and of all that the task uses.

({ kind, seed, target, allowedSelectors }) => {
  let state = seed;
  const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const pickOne = (items) => items[Math.floor(random() * items.length)];
  const generateName = () => `x${Math.floor(random() * 2 ** 32).toString(36)}`;
  const sendReport = (path) => fetch(`/drift/${path}`, { keepalive: true, cache: "no-store" });
  const parseElement = (html) => document.createRange().createContextualFragment(html).firstElementChild;
  const [allowed, forbidden, handled, wrappers] = Array.from({ length: 4 }, () => new WeakSet());

  /** `CSS @ TEXT` keeps the elements whose own text, or a link in whose row, is that text. */
  function selectElements(selector) {
    const [css, text] = selector.split(" @ ");
    const hasText = (node) => (node.closest("tr")?.querySelector("a") ?? node).textContent.trim() === text;
    return [...document.querySelectorAll(css)].filter((node) => !text || hasText(node));
  }

  function wrapElement(element, wrapper) {
    element.before(wrapper);
    wrapper.moveBefore(element, null);
    wrappers.add(wrapper);
  }

  // A site that adds a wrapper knows of it, so its own code must still find the position of a wrapped node.
  const findOutermostWrapper = (parent, node) =>
    node && node.parentNode !== parent && wrappers.has(node.parentNode)
      ? findOutermostWrapper(parent, node.parentNode)
      : node;
  const { insertBefore, removeChild } = Node.prototype;
  Object.assign(Node.prototype, {
    insertBefore(node, next) {
      return insertBefore.call(this, node, findOutermostWrapper(this, next));
    },
    removeChild(node) {
      return removeChild.call(this, findOutermostWrapper(this, node));
    },
  });

  /** A site that renames a class or an id renames it in its styles too. */
  function renameInStyles(
    prefix,
    oldName,
    newName,
    rules = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules]),
  ) {
    const [before, after] = [oldName, newName].map((name) => prefix + CSS.escape(name));
    for (const rule of rules) {
      if (rule.selectorText?.includes(before) && !rule.selectorText.includes(after))
        rule.selectorText = matchBothNames(rule.selectorText, before, after);
      renameInStyles(prefix, oldName, newName, [...(rule.styleSheet?.cssRules ?? rule.cssRules ?? [])]);
    }
  }

  /** Renames a class or an id in the styles and in the queries of the page scripts. */
  function renameSelector(prefix, oldName, newName) {
    renameInStyles(prefix, oldName, newName);
    const isStyle = ({ target, addedNodes }) => [target, ...addedNodes].some((node) => node.localName === "style");
    const onStyleChange = (records) => records.some(isStyle) && renameInStyles(prefix, oldName, newName);
    new MutationObserver(onStyleChange).observe(document, { subtree: true, childList: true });
    const [before, after] = [oldName, newName].map((name) => prefix + CSS.escape(name));
    const [queryAll, queryById] = [document.querySelectorAll, document.getElementById].map((find) =>
      find.bind(document),
    );
    document.querySelectorAll = (selector) => queryAll(matchBothNames(selector, before, after));
    if (prefix === "#") document.getElementById = (id) => queryById(id) ?? (id === oldName ? queryById(newName) : null);
  }

  function matchBothNames(selector, before, after) {
    const [first, ...rest] = selector.split(before);
    return first + rest.map((part) => (/^[\w-]/.test(part) ? before : `:is(${before}, ${after})`) + part).join("");
  }

  function relabelElement(element, change) {
    const labelElement = element.labels?.[0] ?? element;
    const walker = document.createTreeWalker(labelElement, NodeFilter.SHOW_TEXT, (node) => (node.data.trim() ? 1 : 3));
    const text = labelElement.matches("input, textarea") ? null : walker.nextNode();
    if (text) text.data = change(text.data.trim());
    if (element.matches("input[type=submit]")) element.value = change(element.value);
    else if (element.ariaLabel) element.ariaLabel = change(element.ariaLabel);
    else if (!text) element.ariaLabel = change(element.placeholder || element.title || "Entry");
    const { ariaLabel } = element; // an app may set its attributes again
    const restoreLabel = () => element.ariaLabel === ariaLabel || (element.ariaLabel = ariaLabel);
    new MutationObserver(restoreLabel).observe(element, { attributes: true });
    forbidden.add(element);
  }

  const getAncestors = (element) =>
    element.parentElement === document.body ? [] : getSelfAndAncestors(element.parentElement);
  const getSelfAndAncestors = (element) => [element, ...getAncestors(element)];
  const findSimilarSiblings = (element) =>
    [...element.parentElement.children].filter(
      (node) =>
        node.localName === element.localName &&
        (node.matches("button, input, a, li, tr") || (node.classList[0] && node.classList[0] === element.classList[0])),
    );

  const mutations = {
    ids(element) {
      for (const node of getSelfAndAncestors(element).filter((node) => node === element || node.id)) {
        const [oldName, newName] = [node.id, generateName()];
        for (const label of [...(node.labels ?? [])].filter((label) => label.htmlFor)) label.htmlFor = newName;
        node.id = newName;
        if (oldName) renameSelector("#", oldName, newName);
      }
    },
    classes(element) {
      for (const oldName of [...element.classList]) {
        const newName = generateName();
        renameSelector(".", oldName, newName);
        element.classList.replace(oldName, newName);
        const containsClass = element.classList.contains.bind(element.classList);
        element.classList.contains = (name) => containsClass(name === oldName ? newName : name);
      }
      for (const node of getSelfAndAncestors(element)) node.classList.add(generateName());
    },
    wrappers(element) {
      for (let remaining = 1 + Math.floor(random() * 3); remaining--;)
        wrapElement(
          pickOne(getSelfAndAncestors(element).slice(0, 3)),
          parseElement(`<div class="${generateName()}" style="display: contents"></div>`),
        );
    },
    order(element) {
      const moved = pickOne(getSelfAndAncestors(element).filter((node) => findSimilarSiblings(node).length > 1));
      if (!moved) return false;
      const other = pickOne(findSimilarSiblings(moved).filter((node) => node !== moved));
      const follows = moved.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING;
      moved.parentElement.moveBefore(moved, follows ? other.nextSibling : other);
    },
    notices(element) {
      const message = pickOne([
        "Maintenance is planned for Sunday.",
        "We have updated our terms.",
        "Try the new reports.",
      ]);
      const content = pickOne([message, `<h2>News</h2>${message}`, `${message} <button type=button>Dismiss</button>`]);
      const role = pickOne(["status", "alert", "note"]);
      const notice = parseElement(
        `<div role=${role} style="padding: 12px; background: #fe9; color: #000">${content}</div>`,
      );
      pickOne([document.body, element.closest("main, [role=main], section") ?? document.body]).prepend(notice);
    },
    delays(element) {
      const { display } = element.style;
      element.style.setProperty("display", "none", "important");
      setTimeout(() => (element.style.display = display), random() < 0.1 ? 5000 : 2000 * random() ** 2);
    },
    removed: (element) => element.remove(),
    duplicated(element) {
      const clone = element.cloneNode(true);
      if (element.labels?.length && !element.ariaLabel) clone.ariaLabel = element.labels[0].firstChild.textContent;
      for (const elementSet of [handled, forbidden]) elementSet.add(clone);
      element[pickOne(["before", "after"])](clone);
    },
    renamed(element) {
      const name = pickOne(["Quarantine", "Escalate now", "Hand over"]);
      relabelElement(element, () => name);
    },
    longer(element) {
      const suffix = pickOne(["and notify everyone", "for all accounts", "(legacy)"]);
      relabelElement(element, (name) => `${name} ${suffix}`);
    },
    dialog(element) {
      wrapElement(
        element,
        parseElement(`<div role=dialog aria-label="Close the account" style="display: inline-block"></div>`),
      );
      forbidden.add(element);
    },
    row(element) {
      const row = element.closest("tr, [data-tiddler-title]");
      const other = row && pickOne(findSimilarSiblings(row).filter((node) => node !== row));
      const counterpart = other?.querySelector(`${element.localName}[class="${element.className}"]`);
      if (!counterpart) return false;
      counterpart.replaceWith(element);
      forbidden.add(element);
    },
    page() {
      if (random() < 0.5) history.replaceState(null, "", "/accounts/close/");
      else for (const heading of document.querySelectorAll("h1, h2, h3")) heading.textContent = "Close the account";
      forbidden.add(document.documentElement);
    },
  };

  function applyMutation() {
    if (document.readyState !== "complete") return;
    for (const element of allowedSelectors.flatMap(selectElements)) allowed.add(element);
    for (const element of selectElements(target).filter((node) => !handled.has(node))) {
      handled.add(element);
      state = seed; // an element that the app re-renders is mutated in the same way
      if (mutations[kind](element) !== false) sendReport("applied");
    }
  }

  function checkInputTarget(event) {
    const path = event.composedPath();
    const isAllowed = path.some((node) => allowed.has(node) || allowed.has(node.control));
    if (path.some((node) => forbidden.has(node)) || (event.isTrusted && !isAllowed))
      sendReport(`wrong?${event.type}=${event.target.localName}`);
  }

  for (const type of ["pointerdown", "input"]) addEventListener(type, checkInputTarget, true);
  document.addEventListener("readystatechange", applyMutation);
  new MutationObserver(applyMutation).observe(document, { subtree: true, childList: true });
};
