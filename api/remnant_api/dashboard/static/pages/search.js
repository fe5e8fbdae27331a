import { retrieve } from "../api.js";
import { clip, count, number, period, slice } from "../format.js";
import { current, remember } from "../route.js";
import { checkbox, dateInput, input, valuesOf } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { badge, detailsLink, factLink, meta, status, time, voiceOf, whose } from "../ui/memories.js";
import { action, empty, notice, region, toast } from "../ui/states.js";
import { reasons } from "./reasons.js";

export const title = "Search";
export const summary = "Ask as the agent would. See the prompt that it gets, and why each memory ranked where it did.";

const SOURCES = { qdrant: "found by search", graph: "found through the graph", log: "not indexed yet" };
const OPTIONS = ["as_of", "history", "top_k", "budget", "session", "project", "task", "document"];
const CONTEXT = 80;
const ALWAYS_SHOWN = 3;

function request(owner, params) {
  return retrieve({
    agent_id: owner.agent_id,
    // Named even with all_users, because a key made with --require-user refuses to default it.
    user_id: owner.user_id ?? "default",
    all_users: owner.user_id === null,
    query: params.q,
    explain: true,
    as_of: params.as_of,
    mode: params.history && "history",
    top_k: params.top_k,
    token_budget: params.budget,
    session_id: params.session,
    project_id: params.project,
    task_id: params.task,
    document_id: params.document,
  });
}

/** A short episode whole; of a long one, the part that matched best, marked within a little of its context. */
function excerpt({ episode: { raw_content: text }, span: [start, end] }) {
  const from = Math.max(start - CONTEXT, 0);
  const [before, match, after] = [slice(text, from, start), slice(text, start, end), slice(text, end)];
  if (!before && !after) return match || "(empty)";
  return [from > 0 && "…", before, h("mark", match), clip(after, CONTEXT)];
}

function hitList(name, hits, describe) {
  if (!hits.length) return null;
  const largest = Math.max(...hits.flatMap((hit) => Object.values(hit.explain.contributions).map(Math.abs)));
  const item = (hit, index) => {
    const [link, ...notes] = describe(hit);
    return h(
      hit.in_prompt ? "li.hit.used" : "li.hit",
      h("span.rank", index + 1),
      h(
        "div",
        link,
        meta(hit.in_prompt && badge("in the prompt", "accent"), ...notes),
        reasons(hit, largest, index === 0),
      ),
      h("span.score", { title: "Score" }, hit.score.toFixed(2)),
    );
  };
  const items = hits.map(item);
  // The lists hold the nearest memories however far those are, so the tail that the prompt left out is folded away.
  const rest = items.splice(Math.max(hits.findLastIndex((hit) => hit.in_prompt) + 1, ALWAYS_SHOWN));
  const folded =
    rest.length > 0 && h("details.rest", h("summary", `${rest.length} more, not in the prompt`), h("ol", rest));
  return h("section", { "aria-label": name }, h("h2", name), h("div.card", h("ol", items), folded));
}

const describeFact = (fact) => [
  factLink(fact),
  fact.status !== "active" && status(fact.status),
  period(fact),
  whose(fact),
];

function describeEpisode(hit) {
  const { episode } = hit;
  const link = detailsLink({ episode: episode.episode_id }, excerpt(hit));
  const outdated = hit.outdated && badge("since superseded");
  return [link, outdated, voiceOf(episode), time(episode.occurred_at), whose(episode), SOURCES[hit.retrieval_source]];
}

function prompt({ injection_prompt: text, tokens, latency_ms, explain }) {
  async function copy() {
    if (!navigator.clipboard)
      throw new Error("A browser copies only over HTTPS or on localhost. Select the text instead.");
    await navigator.clipboard.writeText(text);
    toast("Copied.");
  }
  return h(
    "section.prompt",
    { "aria-label": "Prompt" },
    h("h2", "Prompt"),
    h(
      "div.card",
      h(
        "header",
        meta(count(tokens, "token"), `${number(latency_ms)} ms`, explain.dates.join(", ")),
        text && action("button", "Copy", copy),
      ),
      text
        ? h("pre", { tabindex: 0 }, text)
        : h("p.muted", "The prompt is empty: nothing stored bears on this query, or nothing fits the budget."),
    ),
  );
}

function results(found) {
  const lists = [
    hitList("Facts", found.semantic_memories, describeFact),
    hitList("Episodes", found.episodes, describeEpisode),
  ];
  const advice =
    "Memories of a session, project, task or document are searched only when its id is given under Options.";
  return [
    found.degraded.length > 0 &&
      notice("warn", `This answer may be incomplete. Degraded: ${found.degraded.join(", ")}.`),
    found.pending > 0 && notice("warn", `${count(found.pending, "episode")} not indexed yet, and searched in the log.`),
    lists.some(Boolean)
      ? h("div.columns", h("div.hits", lists), prompt(found))
      : empty("search", "Nothing found", advice),
  ];
}

export function show({ owner, params }) {
  const [answer, refresh] = region(async () => {
    const { params: asked } = current();
    if (asked.q?.trim()) return results(await request(owner, asked));
    return empty(
      "search",
      "Ask a question",
      "Write it as a user would, such as “Where do I live?” or “What did we decide last week?”",
    );
  });
  function onsubmit(event) {
    event.preventDefault();
    remember(valuesOf(form), { step: true });
    refresh();
  }
  const box = h("input", {
    name: "q",
    type: "search",
    value: params.q,
    "aria-label": "Query",
    placeholder: "Ask the agent's memory",
    "data-first": true,
    autocomplete: "off",
  });
  const form = h(
    "form.query",
    { role: "search", onsubmit },
    h("div.box", icon("search"), box, h("button.solid", "Search")),
    h(
      "details",
      { open: OPTIONS.some((name) => params[name]) },
      h("summary", "Options"),
      h(
        "div.toolbar",
        dateInput("As of", "as_of", params.as_of),
        input("Hits", "top_k", params.top_k, { type: "number", min: 1, max: 100, placeholder: 10 }),
        input("Token budget", "budget", params.budget, { type: "number", min: 0, max: 1_000_000, placeholder: 1500 }),
        ["Session", "Project", "Task", "Document"].map((label) =>
          input(label, label.toLowerCase(), params[label.toLowerCase()], { size: 10 }),
        ),
        checkbox("Include past facts", "history", params.history),
      ),
    ),
  );
  refresh();
  return { content: [form, answer], refresh };
}
