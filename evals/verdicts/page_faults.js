// Runs first in every page of an app, and applies the fault that the eval sends over a WebSocket.
//   cover  a transparent overlay covers the page
//   strip  input events reach no page handler, and have no default action
(socketUrl) => {
  const INPUT_EVENTS = `pointerdown mousedown pointerup mouseup click dblclick keydown keypress keyup beforeinput input
    change submit`.split(/\s+/);
  const overlay = document.createElement("div");
  overlay.style = "position:fixed; inset:0; z-index:2147483647";
  let fault = "";

  function suppressEvent(event) {
    if (fault !== "strip") return;
    event.stopImmediatePropagation();
    event.preventDefault();
  }
  function interceptInput(view) {
    for (const type of INPUT_EVENTS) view.addEventListener(type, suppressEvent, true);
  }

  interceptInput(window);
  const socket = new WebSocket(socketUrl);
  socket.onmessage = ({ data }) => {
    fault = data;
    for (const frame of document.querySelectorAll("iframe"))
      if (frame.contentDocument) interceptInput(frame.contentWindow);
    if (fault === "cover") document.documentElement.append(overlay);
    else overlay.remove();
    socket.send("done");
  };
};
