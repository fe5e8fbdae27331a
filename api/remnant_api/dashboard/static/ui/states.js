// Loading, empty and failed regions, and what an action says when it is done.

import { fill, h } from "./dom.js";
import { icon } from "./icons.js";

const TOAST_MS = 6000;

export const empty = (symbol, title, text, ...actions) =>
  h("div.empty", h("div.symbol", icon(symbol)), h("h2", title), h("p", text), actions);

export const notice = (tone, text) => h(`p.notice.${tone}`, icon(tone === "plain" ? "lock" : "alert"), h("span", text));

export function failure(error, retry) {
  const again = h("button", { onclick: retry }, "Try again");
  const state = empty("alert", error.status === 404 ? "Not found" : "That did not load", error.message, again);
  state.setAttribute("role", "alert");
  return state;
}

/**
 * An element that shows what `produce` resolves to, and a function that loads it afresh. Of loads that overlap, the
 * last one asked for is shown. A `quiet` load, as in polling, touches nothing unless it has changed.
 */
export function region(produce) {
  const element = h(
    "div.region",
    h("div.skeleton", { role: "status", "aria-label": "Loading" }, h("i"), h("i"), h("i")),
  );
  let latest = 0;
  async function reload({ quiet = false } = {}) {
    const turn = ++latest;
    if (!quiet) element.setAttribute("aria-busy", "true");
    const content = await produce().catch((error) => failure(error, () => reload()));
    if (turn !== latest) return;
    element.removeAttribute("aria-busy");
    const fresh = [...h("div", content).childNodes];
    const same =
      fresh.length === element.childNodes.length && fresh.every((node, n) => node.isEqualNode(element.childNodes[n]));
    if (quiet && same) return;
    const focused = element.contains(document.activeElement) && document.activeElement;
    fill(element, fresh);
    if (focused) refocus(element, focused.dataset.key);
  }
  return [element, reload];
}

/** Keeps a keyboard's place when the control that it was on has been made anew. */
function refocus(element, key) {
  const twin = key && element.querySelector(`[data-key="${CSS.escape(key)}"]:not(:disabled)`);
  element.tabIndex = -1;
  (twin || element).focus({ preventScroll: true });
}

export function toast(text, tone = "plain") {
  const element = h(
    `div.toast.${tone}`,
    { role: tone === "bad" && "alert" },
    icon(tone === "bad" ? "alert" : "check"),
    text,
  );
  // An open dialog covers the rest of the page, and hides it from screen readers.
  const dialog = [...document.querySelectorAll("dialog[open]")].at(-1);
  for (const old of document.querySelectorAll(".toast")) old.remove();
  (dialog ?? document.getElementById("toasts")).append(element);
  setTimeout(() => element.remove(), TOAST_MS);
}

/** A button that does `work` once at a time, and says so if that fails. */
export function action(selector, label, work, attributes = {}) {
  async function onclick() {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      toast(error.message, "bad");
    } finally {
      button.ariaBusy = null;
    }
  }
  const button = h(selector, { type: "button", "data-key": label, onclick, ...attributes }, label);
  return button;
}

/** Tells the page and the sidebar that what they show is out of date. */
export const announceChange = () => dispatchEvent(new Event("memories-changed"));
