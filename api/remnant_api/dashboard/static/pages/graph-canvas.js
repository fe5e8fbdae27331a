// The picture of a graph, to pan, zoom and pick from. Marks and labels keep their size at any zoom.

import { clip, words } from "../format.js";
import { h, svg } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { layOut } from "./graph-layout.js";

const MARGIN = 52;
const [MARK, LINE, CHARACTER] = [14, 14, 6.2]; // in pixels
const LABEL_CHARACTERS = 26;
const RANK = { entity: 0, fact: 1, episode: 2 };

const overlap = (a, b) => Math.abs(a.x - b.x) < (a.width + b.width) / 2 + 3 && Math.abs(a.y - b.y) < LINE;

export function mark({ type, status }) {
  const shape = {
    entity: "M0-8 8 0 0 8-8 0z",
    fact: "M-6-6h12v12h-12z",
    episode: "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
  }[type];
  return svg(`path.mark.${type}`, { d: shape, "data-past": Boolean(status) && status !== "active" });
}

export function graphCanvas({ nodes, edges }, onpick) {
  const places = layOut(nodes, edges, 1.2);
  const lines = edges.map((edge) => svg(`line.${edge.type}`, svg("title", words(edge.type))));
  const items = nodes.map((node) => {
    const label = clip(node.label, LABEL_CHARACTERS);
    const text = svg("text", label);
    const element = svg(
      "g.node",
      { "data-id": node.id },
      svg("title", node.label),
      svg("circle", { r: 13 }),
      mark(node),
      text,
    );
    return { node, element, text, width: label.length * CHARACTER, place: places.get(node.id) };
  });
  const hint = "The graph. Arrow keys pan, plus and minus zoom. The list beside it has the same nodes.";
  const picture = svg(
    "svg",
    { tabindex: 0, role: "img", "aria-label": hint },
    lines,
    items.map((item) => item.element),
  );
  let view = { x: 0, y: 0, scale: 1 };
  let picked = null;
  let near = new Set();
  const onScreen = ({ x, y }) => ({ x: x * view.scale + view.x, y: y * view.scale + view.y });

  function draw() {
    for (const [n, edge] of edges.entries()) {
      const [a, b] = [onScreen(places.get(edge.from)), onScreen(places.get(edge.to))];
      for (const [name, value] of Object.entries({ x1: a.x, y1: a.y, x2: b.x, y2: b.y }))
        lines[n].setAttribute(name, value);
      lines[n].classList.toggle("near", edge.from === picked || edge.to === picked);
    }
    // Labels are given out by importance, each on the first side of its node where it covers nothing.
    const rank = ({ node }) => (node.id === picked ? -20 : near.has(node.id) ? -10 : 0) + RANK[node.type];
    const taken = items.map((item) => ({ ...onScreen(item.place), width: MARK }));
    for (const { node, element, text, width, place } of items.toSorted((a, b) => rank(a) - rank(b))) {
      const { x, y } = onScreen(place);
      const beside = width / 2 + MARK;
      const sides = [
        [0, LINE + 2],
        [0, -LINE - 2],
        [beside, 0],
        [-beside, 0],
      ].map(([dx, dy]) => ({ x: x + dx, y: y + dy, width }));
      const wanted = node.type !== "episode" || near.has(node.id) || view.scale > 1.3;
      const side = wanted && sides.find((box) => !taken.some((other) => overlap(box, other)));
      if (side) taken.push(side);
      text.setAttribute("x", (side || sides[0]).x - x);
      text.setAttribute("y", (side || sides[0]).y - y + 4);
      text.classList.toggle("crowded", !side && node.id !== picked);
      element.setAttribute("transform", `translate(${x} ${y})`);
      element.classList.toggle("near", near.has(node.id));
      element.classList.toggle("picked", node.id === picked);
    }
    picture.classList.toggle("picking", picked !== null);
  }
  function fit() {
    const { width, height } = picture.getBoundingClientRect();
    const [xs, ys] = ["x", "y"].map((axis) => items.map((item) => item.place[axis]));
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    const scale = Math.max(
      Math.min((width - 3 * MARGIN) / (right - left + 1), (height - 2 * MARGIN) / (bottom - top + 1), 2),
      0.02,
    );
    view = { scale, x: (width - (left + right) * scale) / 2, y: (height - (top + bottom) * scale) / 2 };
    draw();
  }
  function pan(x, y) {
    view = { ...view, x: view.x + x, y: view.y + y };
    draw();
  }
  function zoom(wish, x = picture.clientWidth / 2, y = picture.clientHeight / 2) {
    const by = Math.min(Math.max(view.scale * wish, 0.02), 12) / view.scale;
    view = { scale: view.scale * by, x: x + (view.x - x) * by, y: y + (view.y - y) * by };
    draw();
  }

  let drag = null;
  picture.addEventListener("pointerdown", (event) => {
    drag = { x: event.clientX, y: event.clientY, travelled: 0, id: event.target.closest(".node")?.dataset.id ?? null };
    picture.setPointerCapture(event.pointerId);
  });
  picture.addEventListener("pointermove", ({ clientX: x, clientY: y }) => {
    if (!drag) return;
    pan(x - drag.x, y - drag.y);
    drag = { ...drag, x, y, travelled: drag.travelled + Math.hypot(x - drag.x, y - drag.y) };
  });
  picture.addEventListener("pointerup", () => drag?.travelled < 5 && onpick(drag.id));
  picture.addEventListener("lostpointercapture", () => (drag = null));
  picture.addEventListener("wheel", (event) => {
    event.preventDefault();
    const { left, top } = picture.getBoundingClientRect();
    zoom(Math.exp(-event.deltaY / 400), event.clientX - left, event.clientY - top);
  });
  picture.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: [40, 0], ArrowRight: [-40, 0], ArrowUp: [0, 40], ArrowDown: [0, -40] }[event.key];
    const by = { "+": 1.4, "=": 1.4, "-": 1 / 1.4 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(step || by)) return;
    event.preventDefault();
    if (step) pan(...step);
    else zoom(by);
  });
  new ResizeObserver(fit).observe(picture);

  const button = (name, label, onclick) => h("button", { title: label, "aria-label": label, onclick }, icon(name));
  const zooms = h(
    "div.zoom",
    button("plus", "Zoom in", () => zoom(1.4)),
    button("minus", "Zoom out", () => zoom(1 / 1.4)),
    button("fit", "Fit", fit),
  );
  function highlight(id, neighbours) {
    picked = id;
    near = new Set([id, ...neighbours]);
    draw();
  }
  return { content: [picture, zooms], highlight };
}
