// An episode in full, with what the workers made of it.

import { whyLocked } from "../access.js";
import { get } from "../api.js";
import { clip, number } from "../format.js";
import { href } from "../route.js";
import { h } from "../ui/dom.js";
import {
  badge,
  episodeLink,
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
import { notice } from "../ui/states.js";

const LISTED = 20;

/** Null for what has been erased, or what this key does not see. */
const find = (path) => get(path).catch((error) => (error.status === 404 ? null : Promise.reject(error)));

async function memoryItem(id) {
  const fact = await find(`/semantic/${id}`);
  if (fact) return factItem(fact);
  const episode = await find(`/episodes/${id}`);
  return episode && h("li", episodeLink(episode, 200), meta("episode", time(episode.occurred_at)));
}

async function memories(title, ids) {
  const items = (await Promise.all(ids.slice(0, LISTED).map(memoryItem))).filter(Boolean);
  const rest = ids.length > LISTED && h("p.muted.small", `The graph has the other ${number(ids.length - LISTED)}.`);
  return items.length > 0 && section(title, h("ul.items", items), rest);
}

function transcript({ raw_content: text, parts }) {
  if (parts.length < 2) return h("p.body.stored", { dir: "auto" }, text || "(empty)");
  const characters = Array.from(text);
  const turn = ({ role, speaker, start, end }) =>
    h("div.turn", h("small", speaker ?? role), h("p.stored", { dir: "auto" }, characters.slice(start, end).join("")));
  return h("div.body", parts.map(turn));
}

const lines = (title, values) => values.length > 0 && section(title, h("pre", values.join("\n")));

const stage = ([name, { state, error }]) => h("li", h("span", name), status(state), error && h("small.stored", error));

export async function episodeDetails(id, { grant, eraseButton }) {
  const path = `/episodes/${id}`;
  const episode = await get(path);
  const [facts, used] = await Promise.all([
    memories("Facts drawn from it", episode.consolidated_into),
    memories("Memories used", episode.memories_used),
  ]);
  const locked = whyLocked(grant, episode);
  const ids = writerOf(episode);
  return [
    episode.title && h("p.lead.stored", { dir: "auto" }, episode.title),
    transcript(episode),
    meta(
      episode.kind && badge(episode.kind, "accent"),
      voiceOf(episode),
      time(episode.occurred_at),
      episode.tags.map((tag) => `#${tag}`),
    ),
    h(
      "div.actions",
      h("a.button", { href: href("graph", { ...ids, node: episode.episode_id }) }, "Show in graph"),
      episode.session_id &&
        h(
          "a.button",
          { href: href("episodes", { ...ids, session: episode.session_id, order: "oldest" }) },
          "Show the session",
        ),
      !locked &&
        eraseButton(path, {
          title: "Erase this episode?",
          quote: clip(episode.raw_content, 300),
          text: "It goes from every store, with the facts that rest on it alone. This cannot be undone.",
        }),
    ),
    locked && notice("plain", locked),
    facts,
    lines("Files changed", episode.files_changed),
    lines("Commands run", episode.commands_run),
    used,
    section("Processing", h("ul.stages", Object.entries(episode.processing).map(stage))),
    section(
      "Details",
      properties({
        Source: episode.source,
        Outcome: episode.outcome !== "unknown" && status(episode.outcome),
        Intent: episode.intent,
        Entities: episode.parsed_entities.join(", "),
        Emotion: episode.emotion_signal,
        Domain: episode.domain,
        Importance: episode.importance_score.toFixed(2),
        Retrievals: number(episode.retrieval_count),
        Recorded: time(episode.created_at),
        ...placeOf(episode),
        Id: h("code", episode.episode_id),
      }),
    ),
    metadataOf(episode),
  ];
}
