// The one way in which elements are made. A string always becomes a text node, so stored text is never read as HTML.

const nodes = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, classes, rest) {
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "vars")
      for (const [key, each] of Object.entries(value)) element.style.setProperty(`--${key}`, each);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...nodes(rest));
  return element;
}

/** `h("a.button", {href}, "Open")`. The attributes may be left out; children that are null, false or "" are. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

export const fill = (element, ...children) => element.replaceChildren(...nodes(children));
