// Line icons on a grid of 20.

import { svg } from "./dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  facts: "M3 5h7M7 10h7M11 15h6",
  search: `${ring(9, 9, 5.5)}M13 13l4 4`,
  episodes: `${ring(5, 5.5, 1.5)}${ring(5, 14.5, 1.5)}M5 7v6M10 5.5h7M10 14.5h7M10 10h4`,
  conflicts: "M10 17v-6L4.5 4.5M10 11l5.5-6.5M4 8V4h4M16 8V4h-4",
  graph: `${ring(5, 14, 2)}${ring(9, 5, 2)}${ring(15, 12, 2)}M6 12l2-5M10.5 6.5l3.2 3.8M7 13.7l6-1.3`,
  backlog: "M2.5 10h3.5l2-6 4 12 2-6h3.5",
  erase: "M3.5 6h13M8 6V3.5h4V6M5.5 6l.8 10.5h7.4L14.5 6",
  choose: "M6.5 8L10 4.5 13.5 8M6.5 12l3.5 3.5 3.5-3.5",
  close: "M5 5l10 10M15 5L5 15",
  check: "M4 10.5l4 4 8-9",
  alert: `${ring(10, 10, 7.5)}M10 6v4.5M10 13.5v.1`,
  lock: "M5 9h10v7.5H5zM7 9V6.5a3 3 0 0 1 6 0V9",
  theme: "M16.5 11.5A6.8 6.8 0 1 1 8.5 3.5a5.7 5.7 0 0 0 8 8z",
  leave: "M8 3.5H4v13h4M8.5 10H17M14 7l3 3-3 3",
  plus: "M10 4.5v11M4.5 10h11",
  minus: "M4.5 10h11",
  fit: "M3.5 7.5v-4h4M16.5 7.5v-4h-4M3.5 12.5v4h4M16.5 12.5v4h-4",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 20 20", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
