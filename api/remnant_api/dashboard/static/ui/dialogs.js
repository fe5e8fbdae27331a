// Modal dialogs. The browser keeps the focus inside one, closes it on Escape, and puts the focus back.

import { h } from "./dom.js";

export function openDialog(selector, label, ...content) {
  const dialog = h(selector, { "aria-label": label, onclose: () => dialog.remove() }, content);
  // The content fills the dialog, so only a press on the backdrop has the dialog itself as its target.
  dialog.addEventListener("mousedown", (event) => event.target === dialog && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Resolves to whether the user agreed. With `typed`, they must first type that text. */
export function confirmed({ title, text, quote, verb, typed, gentle = false }) {
  const agree = h(gentle ? "button.solid" : "button.danger.solid", { disabled: typed !== undefined }, verb);
  const oninput = (event) => (agree.disabled = event.target.value.trim() !== typed.trim());
  function onsubmit(event) {
    event.preventDefault();
    dialog.close("agreed");
  }
  const form = h(
    "form",
    { onsubmit },
    h("h2", title),
    quote && h("blockquote.stored", quote),
    h("p.muted", text),
    typed !== undefined &&
      h(
        "label.field",
        h("span", "Type ", h("code", typed), " to confirm"),
        h("input", { oninput, autocomplete: "off" }),
      ),
    h("div.actions", h("button", { type: "button", onclick: () => dialog.close() }, "Cancel"), agree),
  );
  const dialog = openDialog("dialog.confirm", title, form);
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "agreed")));
}
