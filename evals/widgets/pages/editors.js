import ace from "ace-builds";
import { basicSetup, EditorView } from "codemirror";
import { editor as monaco } from "monaco-editor";
import Quill from "quill";
import "quill/dist/quill.bubble.css";
import { createForm, reportValue, WIDGET_NAME } from "./shared/data.js";

const INITIAL_TEXT = "one\ntwo";

function mountPage(widgets) {
  const container = createForm().appendChild(document.createElement("div"));
  container.style.cssText = "height: 140px; border: 1px solid";
  widgets[WIDGET_NAME](container);
}

mountPage({
  ace: (container) => {
    const editor = ace.edit(container, { value: INITIAL_TEXT, useWorker: false });
    editor.on("change", () => reportValue(editor.getValue()));
  },
  codemirror: (parent) => {
    const listener = EditorView.updateListener.of(({ state }) => reportValue(state.doc.toString()));
    new EditorView({ doc: INITIAL_TEXT, extensions: [basicSetup, listener], parent });
  },
  monaco: (container) => {
    const editor = monaco.create(container, { value: INITIAL_TEXT, minimap: { enabled: false } });
    editor.onDidChangeModelContent(() => reportValue(editor.getValue()));
  },
  rich_text: (container) => {
    const editor = new Quill(container, { theme: "bubble" });
    editor.setText(INITIAL_TEXT);
    editor.on("text-change", () => reportValue(editor.getText().trim()));
  },
  design_mode: (container) => {
    const frame = container.appendChild(
      Object.assign(document.createElement("iframe"), { title: "Message", height: 120 }),
    );
    const frameDocument = frame.contentDocument;
    frameDocument.body.textContent = INITIAL_TEXT;
    frameDocument.designMode = "on";
    frameDocument.addEventListener("input", () => reportValue(frameDocument.body.innerText.trim()));
  },
});
