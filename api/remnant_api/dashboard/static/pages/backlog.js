import { mayWrite } from "../access.js";
import { get, health, post } from "../api.js";
import { count, number, words } from "../format.js";
import { current, remember } from "../route.js";
import { checkbox, fetchPage, pager, toolbar } from "../ui/controls.js";
import { h, svg } from "../ui/dom.js";
import { detailsLink, meta, status, time } from "../ui/memories.js";
import { action, announceChange, empty, notice, region, toast } from "../ui/states.js";
import { consolidateButton } from "./consolidate.js";

export const title = "Backlog";
export const summary = "What the workers have yet to do, and what they have set aside. This page updates by itself.";
export const needsAgent = false;

const POLL_MS = 2000;
const SAMPLES = 60;
const PAGE = 20;
const STORES = { postgres: "Postgres", redis: "Queue", qdrant: "Vectors", graph: "Graph" };
const STAGES = {
  parse: "Finds intent and entities",
  embed: "Makes it searchable",
  link: "Adds it to the graph",
  consolidate: "Draws facts from it",
};

function trend(samples) {
  const most = Math.max(...samples, 1);
  const points = samples.map((value, index) => `${SAMPLES - samples.length + index},${19 - (18 * value) / most}`);
  const attributes = { viewBox: `0 0 ${SAMPLES - 1} 20`, preserveAspectRatio: "none", "aria-hidden": "true" };
  return samples.some(Boolean) && svg("svg.trend", attributes, svg("polyline", { points: points.join(" ") }));
}

const figure = (label, value, note, alarming = false) =>
  h(
    alarming ? "div.figure.card.alarming" : "div.figure.card",
    { role: "group", "aria-label": label },
    h("span", label),
    h("b", number(value)),
    h("small", note),
  );

const table = (label, columns, rows) =>
  h(
    "div.card.scrolls",
    h(
      "table.grid",
      { "aria-label": label },
      h(
        "thead",
        h(
          "tr",
          columns.map((name) => h("th", name)),
        ),
      ),
      h("tbody", rows),
    ),
  );

const cells = (...values) =>
  h(
    "tr",
    values.map((value) => h("td", value)),
  );

function overview(work, service, samples) {
  const { calls, prompt_tokens, completion_tokens } = work.llm;
  const stage = ([name, { pending, failed }]) => cells(h("b", name), STAGES[name], number(pending), number(failed));
  return [
    !service.workers && notice("bad", "No worker is running, so new episodes are neither indexed nor consolidated."),
    h(
      "div.figures",
      figure("Pending", work.pending, trend(samples) || "All caught up"),
      figure("Failed", work.failed, work.failed ? "Set aside as dead letters" : "Nothing set aside", work.failed > 0),
      figure("Workers", service.workers, `Service health: ${service.status}`, !service.workers),
      figure("LLM calls", calls, count(prompt_tokens + completion_tokens, "token")),
    ),
    h(
      "div.columns",
      h(
        "section",
        h("h2", "Stages"),
        table("Stages", ["Stage", "Work", "Pending", "Failed"], Object.entries(work.stages).map(stage)),
      ),
      h(
        "section",
        h("h2", "Stores"),
        table(
          "Stores",
          ["Store", "State"],
          Object.entries(STORES).map(([key, name]) => cells(h("b", name), status(service[key]))),
        ),
      ),
    ),
  ];
}

/** These include outages, whose work waits as pending and never becomes a dead letter. */
function causes({ errors }) {
  const row = ({ stage, error, attempts, count: cases }) =>
    cells(h("b", stage), h("div.stored", error), number(attempts), number(cases));
  return (
    errors.length > 0 &&
    h("section", h("h2", "Errors"), table("Errors", ["Stage", "Error", "Attempts", "Cases"], errors.map(row)))
  );
}

function deadLetters(found, whose, writable, turnTo) {
  const retry = (label, choice, key) =>
    writable &&
    action(
      "button",
      label,
      async () => {
        const ids = Object.fromEntries(Object.entries(whose).filter(([, id]) => id !== null));
        const { retried } = await post("/dead-letters/retry", { ...ids, ...choice });
        toast(`${count(retried, "dead letter")} will be tried again now.`);
        announceChange();
      },
      { "data-key": key },
    );
  function letter({ event_id, event_type, items, stage, error, attempts, created_at, retry_at }) {
    const kind = { episode_written: "episode", episode_parsed: "episode", fact_asserted: "fact" }[event_type];
    const name = words(event_type);
    const about = kind ? detailsLink({ [kind]: items[0] ?? event_id }, name) : name;
    const what = [
      h("div.stored", error),
      meta(
        about,
        count(attempts, "attempt"),
        h("span", "since ", time(created_at)),
        retry_at && h("span", "next try ", time(retry_at)),
      ),
    ];
    return cells(h("b", stage), what, retry("Retry", { stage, event_ids: [event_id] }, `${stage} ${event_id}`));
  }
  const none = empty(
    "check",
    "No dead letters",
    "An event that a stage keeps failing on is set aside here, and the rest go on.",
  );
  return h(
    "section",
    h("header", h("h2", "Dead letters"), found.total > 0 && retry("Retry all", {}, "all")),
    found.total
      ? [
          table("Dead letters", ["Stage", "Error", "Action"], found.dead_letters.map(letter)),
          pager(found, "dead letter", turnTo),
        ]
      : none,
  );
}

export function show(view) {
  const { grant, owner, params, signal } = view;
  let samples = [];
  let failed = null;
  const [board, refresh] = region(async () => {
    const { everyone, page } = current().params;
    const whose = everyone ? {} : owner;
    const [work, service, letters] = await Promise.all([
      get("/status", whose),
      health(),
      fetchPage(page, PAGE, (range) => get("/dead-letters", { ...whose, ...range })),
    ]);
    if (failed !== null && failed !== work.failed) announceChange();
    failed = work.failed;
    samples = [...samples, work.pending].slice(-SAMPLES);
    const turnTo = (to) => (remember({ page: to }), refresh());
    return [overview(work, service, samples), causes(work), deadLetters(letters, whose, mayWrite(grant), turnTo)];
  });
  async function poll() {
    if (signal.aborted) return;
    // Not while someone is reading a dialog, selecting an error's text or typing a page's number.
    const inUse = document.querySelector("dialog[open], .region input:focus") || !getSelection().isCollapsed;
    if (!document.hidden && !inUse) await refresh({ quiet: true });
    setTimeout(poll, POLL_MS);
  }
  function apply(values) {
    samples = [];
    remember({ ...values, page: null });
    refresh();
  }
  refresh().then(() => setTimeout(poll, POLL_MS));
  const filters =
    owner.agent_id &&
    toolbar(
      apply,
      checkbox("All agents and users that this key sees", "everyone", params.everyone),
      mayWrite(grant) && consolidateButton(view),
    );
  return { content: [filters, board], refresh };
}
