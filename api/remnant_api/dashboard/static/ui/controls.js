// Form controls, and the pager of a listing.

import { count, number } from "../format.js";
import { h } from "./dom.js";

export const field = (label, control) => h("label.field", h("span", label), control);

export const input = (label, name, value, attributes = {}) =>
  field(label, h("input", { name, value, autocomplete: "off", ...attributes }));

export const dateInput = (label, name, value) =>
  input(label, name, value, { type: "date", min: "1000-01-01", max: "9000-01-01" });

/** `options` holds pairs of a value and its label. */
export function select(label, name, value, options) {
  const choices = options.map(([key, text]) => h("option", { value: key, selected: key === value }, text));
  return field(label, h("select", { name, "aria-label": label }, choices));
}

export const checkbox = (label, name, checked) =>
  h("label.check", h("input", { type: "checkbox", name, value: "1", checked: Boolean(checked) }), label);

/** A form's values by name, with null for those that are empty, unticked or invalid. */
export function valuesOf(form) {
  const read = (each) => ((each.type !== "checkbox" || each.checked) && each.validity.valid && each.value) || null;
  return Object.fromEntries([...form.elements].filter((each) => each.name).map((each) => [each.name, read(each)]));
}

/** A row of filters that takes effect as soon as one changes. */
export function toolbar(apply, ...controls) {
  const onsubmit = (event) => event.preventDefault();
  const form = h("form.toolbar", { onsubmit, onchange: (event) => apply(valuesOf(form), event.target.name) }, controls);
  return form;
}

/** Fetches the page that is asked for, or the last one if there are no longer that many. */
export async function fetchPage(asked, size, fetchFrom) {
  let page = Math.min(Math.max(parseInt(asked) || 1, 1), 1e6);
  const load = () => fetchFrom({ limit: size, offset: (page - 1) * size });
  let answer = await load();
  const pages = Math.max(Math.ceil(answer.total / size), 1);
  if (page > pages) {
    page = pages;
    answer = await load();
  }
  return { ...answer, page, pages };
}

export function pager({ page, pages, total }, noun, turnTo) {
  const step = (label, to) =>
    h("button", { "data-key": label, disabled: to < 1 || to > pages, onclick: () => turnTo(to) }, label);
  const onchange = (event) => turnTo(event.target.value);
  const jump = h("input", {
    type: "number",
    min: 1,
    max: pages,
    value: page,
    "data-key": "page",
    "aria-label": "Page",
    onchange,
  });
  return h(
    "nav.pager",
    { "aria-label": "Pages" },
    h("span.total", count(total, noun)),
    pages > 1 && [step("Previous", page - 1), h("span", "Page ", jump, ` of ${number(pages)}`), step("Next", page + 1)],
  );
}
