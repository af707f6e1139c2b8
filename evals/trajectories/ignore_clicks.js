// Makes the controls that match `selector` ignore clicks silently.
(selector) =>
  addEventListener(
    "click",
    (event) => {
      if (!event.target.closest(selector)) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    },
    true,
  );
