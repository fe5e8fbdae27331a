import { get } from "../api.js";
import { clip, count, words } from "../format.js";
import { current, href, remember, showDetails } from "../route.js";
import { select, toolbar } from "../ui/controls.js";
import { fill, h, svg } from "../ui/dom.js";
import { badge, meta, status, time } from "../ui/memories.js";
import { empty, region } from "../ui/states.js";
import { graphCanvas, mark } from "./graph-canvas.js";

export const title = "Graph";
export const summary =
  "How episodes, facts and the entities that they name hang together. Pick a node to walk from it.";

const KINDS = [
  ["", "Everything"],
  ["fact,entity", "Facts and entities"],
  ["fact,episode", "Facts and episodes"],
  ["episode,entity", "Episodes and entities"],
];
const LIMITS = [
  ["", "60 nodes"],
  ["150", "150 nodes"],
  ["400", "400 nodes"],
];
const HOPS = [
  ["1", "1 hop"],
  ["", "2 hops"],
  ["3", "3 hops"],
];
const TYPES = ["entity", "fact", "episode"];
// What a neighbour is to the picked node, at the far end of an edge that leaves it, and of one that reaches it.
const WAYS = {
  followed_by: ["next turn", "turn before"],
  compressed_into: ["drawn from it", "evidence"],
  mentions: ["mentioned", "mentions it"],
  used: ["used", "used it"],
};

const symbol = (node) => svg("svg.symbol", { viewBox: "-9 -9 18 18", "aria-hidden": "true" }, mark(node));

function explorer(graph, start) {
  const byId = new Map(graph.nodes.map((node) => [node.id, node]));
  const panel = h("div.inspector", { role: "region", "aria-label": "Nodes" });
  const canvas = graphCanvas(graph, pick);

  function pickByButton(id) {
    pick(id);
    panel.querySelector("h2").focus();
  }
  const entry = (node, note) =>
    h(
      "li",
      h(
        "button.option",
        { onclick: () => pickByButton(node.id) },
        symbol(node),
        h("span", clip(node.label, 90), " ", note && h("small", note)),
      ),
    );

  function linksOf(id) {
    return graph.edges.flatMap(({ from, to, type }) => {
      const ways = WAYS[type] ?? [`this ${words(type)} it`, `it ${words(type)} this`];
      return from === id ? [[byId.get(to), ways[0]]] : to === id ? [[byId.get(from), ways[1]]] : [];
    });
  }
  function describe(node, links) {
    const open =
      node.type !== "entity" && h("button", { onclick: () => showDetails({ [node.type]: node.id }) }, "Open");
    return [
      h("button.quiet.back", { onclick: () => pickByButton(null) }, "← All nodes"),
      h("h2.stored", { tabindex: -1, dir: "auto" }, node.label),
      meta(
        badge(node.type),
        node.status && status(node.status),
        node.at && time(node.at),
        node.aliases?.length > 0 && `also ${node.aliases.join(", ")}`,
      ),
      h(
        "div.actions",
        h("a.button", { href: href("graph", { ...current().params, node: node.id }) }, "Walk from here"),
        open,
      ),
      h("h3", count(links.length, "link")),
      h(
        "ul",
        links.map(([other, way]) => entry(other, way)),
      ),
    ];
  }
  function pick(id) {
    const links = linksOf(id);
    const sorted = () => TYPES.flatMap((type) => graph.nodes.filter((node) => node.type === type));
    canvas.highlight(
      id,
      links.map(([node]) => node.id),
    );
    fill(
      panel,
      id
        ? describe(byId.get(id), links)
        : [
            h("h2", { tabindex: -1 }, "Nodes"),
            h(
              "ul",
              sorted().map((node) => entry(node)),
            ),
          ],
    );
    panel.scrollTop = 0;
  }
  pick(byId.has(start) ? start : null);
  const size = `${count(graph.nodes.length, "node")}, ${count(graph.edges.length, "edge")}`;
  const cut = graph.truncated && (start ? "the nearest only" : "the newest only");
  const legend = h(
    "div.legend",
    TYPES.map((type) => h("span", symbol({ type }), type)),
    h("span", symbol({ type: "fact", status: "superseded" }), "past fact"),
    meta(size, cut),
  );
  return h("div.explorer.card", h("div.canvas", canvas.content, legend), panel);
}

export function show({ owner, params }) {
  const [picture, refresh] = region(async () => {
    const { node, hops = 2, limit = 60, kinds } = current().params;
    const query = { user_id: owner.user_id, node_types: kinds, limit, node, hops: node && hops };
    const graph = await get(`/graph/${encodeURIComponent(owner.agent_id)}`, query);
    if (graph.nodes.length) return explorer(graph, node);
    return empty(
      "graph",
      "Nothing to draw",
      "Episodes and facts appear here, with the people, places and things that they name.",
    );
  });
  const filters = toolbar(
    (values) => (remember(values), refresh()),
    select("Show", "kinds", params.kinds ?? "", KINDS),
    select("At most", "limit", params.limit ?? "", LIMITS),
    params.node && [
      select("Distance", "hops", params.hops ?? "", HOPS),
      h("a.button", { href: href("graph") }, "Back to the newest"),
    ],
  );
  refresh();
  return { content: [filters, picture], refresh };
}
