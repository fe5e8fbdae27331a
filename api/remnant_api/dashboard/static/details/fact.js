// Why a fact is believed, and what can be done about it.

import { whyLocked } from "../access.js";
import { get, patch, post } from "../api.js";
import { clip, count, endOf, moment, period, words } from "../format.js";
import { href } from "../route.js";
import { h } from "../ui/dom.js";
import {
  badge,
  detailsLink,
  factItem,
  meta,
  metadataOf,
  placeOf,
  properties,
  section,
  status,
  time,
  voiceOf,
  writerOf,
} from "../ui/memories.js";
import { action, announceChange, notice, toast } from "../ui/states.js";

const CONTEXT = 160;
const LISTED = 20;

/** The episode's words around its first quote, with the quote marked. */
function quoted({ raw_content: text, quotes: [quote] }) {
  const start = quote ? text.indexOf(quote) : -1;
  if (start < 0) return clip(text, 2 * CONTEXT) || "(empty)";
  const before = start > CONTEXT ? `…${text.slice(start - CONTEXT, start)}` : text.slice(0, start);
  return [before, h("mark", quote), clip(text.slice(start + quote.length), CONTEXT)];
}

const source = (episode) =>
  h(
    "li",
    detailsLink({ episode: episode.episode_id }, quoted(episode)),
    meta(voiceOf(episode), time(episode.occurred_at)),
  );

function statement({ kind, at, recorded_at, authority, origin }) {
  const by = origin
    ? `${origin.model}, policy ${origin.policy}`
    : { agent: "the agent", operator: "an operator" }[authority];
  const verb = kind === "assertion" ? "Stated" : "Retracted";
  return h("li", `${verb} by ${by ?? "a worker"}`, meta(`as of ${moment(at)}`, `recorded ${moment(recorded_at)}`));
}

const relation = ({ type, direction, memory }) =>
  factItem(memory, badge(direction === "outgoing" ? `this ${words(type)} it` : `it ${words(type)} this`, "accent"));

function listed(items, draw) {
  const rest =
    items.length > LISTED &&
    h("details", h("summary", `${items.length - LISTED} more`), listed(items.slice(LISTED), draw));
  return [h("ul.items", items.slice(0, LISTED).map(draw)), rest];
}

function actions(fact, path, { grant, reload, eraseButton }) {
  const change = (label, send, done, attributes) =>
    action(
      "button",
      label,
      async () => {
        await send();
        announceChange();
        await reload();
        toast(done);
      },
      attributes,
    );
  const locked = whyLocked(grant, fact);
  const mark = (label, to, done) => change(label, () => patch(path, { status: to }), done, { "data-key": "mark" });
  return [
    h(
      "div.actions",
      h("a.button", { href: href("graph", { ...writerOf(fact), node: fact.semantic_id }) }, "Show in graph"),
      !locked && [
        fact.status === "archived"
          ? mark("Restore", "active", "Restored.")
          : mark("Archive", "archived", "Archived. It stays out of prompts until it is restored or stated again."),
        change("Reinforce", () => post(`${path}/reinforce`), "Reinforced. Its decay starts again from now."),
        eraseButton(path, {
          title: "Erase this fact?",
          quote: clip(fact.fact, 300),
          text: "It goes from every store, with whatever rests on it alone. Its episodes stay. This cannot be undone; archiving can.",
        }),
      ],
    ),
    locked && notice("plain", locked),
  ];
}

export async function factDetails(id, tools) {
  const path = `/semantic/${id}`;
  const { memory: fact, sources, statements, history, relations, conflicts } = await get(`${path}/explain`);
  const open = conflicts.filter((conflict) => conflict.status === "open").length;
  const version = (other) => factItem(other, other.semantic_id === fact.semantic_id && badge("this one", "accent"));
  return [
    h("p.lead.stored", { dir: "auto" }, fact.fact),
    meta(status(fact.status), words(fact.fact_type), period(fact)),
    open > 0 &&
      notice("warn", [
        `It is part of ${count(open, "open conflict")}. `,
        h("a", { href: href("conflicts") }, "Resolve"),
      ]),
    actions(fact, path, tools),
    section(
      "Evidence",
      sources.length ? listed(sources, source) : h("p.muted", "It cites no episode that this key can see."),
    ),
    history.length > 1 && section("History", listed(history, version)),
    relations.length > 0 && section("Related facts", listed(relations, relation)),
    section("Statements", listed(statements, statement)),
    section(
      "Details",
      properties({
        Slot: fact.predicate && [fact.subject, fact.predicate, fact.object].filter(Boolean).join(" · "),
        "Valid from": time(fact.valid_from),
        "Valid until": endOf(fact) && time(endOf(fact)),
        Reinforced: time(fact.reinforced_at),
        Authority: fact.authority,
        Confidence: fact.confidence.toFixed(2),
        Importance: fact.importance.toFixed(2),
        Domain: fact.domain,
        ...placeOf(fact),
        Id: h("code", fact.semantic_id),
      }),
    ),
    metadataOf(fact),
  ];
}
