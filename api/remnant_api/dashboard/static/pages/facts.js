import { mayWrite } from "../access.js";
import { get } from "../api.js";
import { number, words } from "../format.js";
import { current, href, remember } from "../route.js";
import { checkbox, dateInput, input, select, toolbar } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { empty, notice, region } from "../ui/states.js";
import { consolidateButton } from "./consolidate.js";
import { factChart } from "./fact-chart.js";

export const title = "Facts";
export const summary = "What the agent believes, and when each fact held. Open one to see its evidence.";

const PAGE = 1000;
const MOST = 5000;
const TYPES =
  "factual preference event relationship opinion goal instruction decision constraint solution project_state correction workflow pattern skill";
const SPANS = [
  ["", "All time"],
  ["1826", "5 years"],
  ["365", "A year"],
  ["30", "A month"],
  ["7", "A week"],
  ["1", "A day"],
];

const endOfDay = (date) => date && `${date}T23:59:59Z`;

async function history(owner, { type, known }) {
  const query = { ...owner, mode: "history", fact_type: type, known_at: endOfDay(known), limit: PAGE };
  const facts = [];
  for (;;) {
    const { memories, total } = await get("/semantic", { ...query, offset: facts.length });
    facts.push(...memories);
    if (memories.length < PAGE || facts.length >= MOST) return { facts, total };
  }
}

function noFacts(view) {
  const text =
    "Workers draw facts from episodes a little after a conversation pauses. An agent can also state them itself.";
  const buttons = h(
    "div.actions",
    mayWrite(view.grant) && view.owner.user_id && consolidateButton(view),
    h("a.button", { href: href("episodes") }, "See the episodes"),
  );
  return empty("facts", "No facts yet", text, buttons);
}

export function show(view) {
  const { owner, params } = view;
  let loaded = null;
  const [chart, redraw] = region(async () => {
    const { text = "", type, known, span, as_of, held } = current().params;
    loaded ??= history(owner, { type, known }).catch((error) => ((loaded = null), Promise.reject(error)));
    const { facts, total } = await loaded;
    const matching = facts.filter((fact) => fact.fact.toLowerCase().includes(text.trim().toLowerCase()));
    if (!matching.length) {
      return text || type || known ? empty("search", "No fact matches", "Try fewer filters.") : noFacts(view);
    }
    const now = Math.min(Date.now(), Date.parse(endOfDay(known)) || Infinity);
    const days = SPANS.some(([value]) => value === span) && Number(span);
    return [
      facts.length < total &&
        notice(
          "warn",
          `These are the newest ${number(facts.length)} of ${number(total)} facts. Pick a user or a type to see the rest.`,
        ),
      factChart(matching, { now, days, asOf: as_of, onlyHeld: held }),
    ];
  });
  function refresh() {
    loaded = null;
    redraw();
  }
  function apply(values, changed) {
    // The text has been applied as it was typed. Drawing again as it loses the focus would swallow a click on a row.
    if (changed === "text") return;
    remember(values);
    if (changed === "type" || changed === "known") refresh();
    else redraw();
  }
  const oninput = (event) => (remember({ text: event.target.value || null }), redraw());
  const filters = toolbar(
    apply,
    input("Filter", "text", params.text, { type: "search", placeholder: "Words in the fact", oninput }),
    select("Type", "type", params.type, [["", "All types"], ...TYPES.split(" ").map((type) => [type, words(type)])]),
    select("Span", "span", params.span, SPANS),
    dateInput("As believed on", "known", params.known),
    checkbox("Only facts that held then", "held", params.held),
  );
  redraw();
  return { content: [filters, chart], refresh };
}
