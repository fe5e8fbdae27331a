// The small pieces from which episodes and facts are shown on every page.

import { clip, moment, period, words } from "../format.js";
import { current, href, showDetails } from "../route.js";
import { h } from "./dom.js";

const TONES = {
  active: "good",
  success: "good",
  done: "good",
  ok: "good",
  review: "warn",
  partial: "warn",
  pending: "warn",
  degraded: "warn",
  expired: "warn",
  failure: "bad",
  failed: "bad",
  down: "bad",
};

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);
export const status = (name) => badge(words(name), TONES[name]);
export const meta = (...parts) =>
  h(
    "div.meta",
    parts
      .flat()
      .filter(Boolean)
      .map((part) => (part instanceof Node ? part : h("span", part))),
  );
export const time = (at, text = moment(at)) => h("time", { datetime: at, title: moment(at) }, text);

/** A link to `{fact}` or `{episode}`. It opens the details over the page as that is then, filters and all. */
export function detailsLink(target, ...content) {
  function onclick(event) {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    showDetails(target);
  }
  const key = target.fact ?? target.episode;
  return h("a.stored", { href: href(current().page, target), dir: "auto", "data-key": key, onclick }, content);
}

export const factLink = (fact) => detailsLink({ fact: fact.semantic_id }, fact.fact);
export const episodeLink = (episode, most = 600) =>
  detailsLink({ episode: episode.episode_id }, clip(episode.raw_content, most) || "(empty)");

/** Whose a memory is, where the sidebar does not already say so. */
export const whose = (memory) => [
  memory.user_id && memory.user_id !== current().params.user && `user ${memory.user_id}`,
  memory.scope !== "user" && `${memory.scope} scope`,
];

/** A shared memory may have been written by another than the one at hand, and is listed under its writer. */
export const writerOf = ({ agent_id, user_id }) => (agent_id ? { agent: agent_id, user: user_id } : {});

export const voiceOf = ({ parts, speaker, role }) =>
  parts.length > 1 ? `${parts.length} messages` : (speaker ?? role);

export const factItem = (fact, note) => h("li", factLink(fact), meta(note, status(fact.status), period(fact)));

/** A description list of the rows that have a value. */
export function properties(rows) {
  const filled = Object.entries(rows).filter(([, value]) => value === 0 || (value && value.length !== 0));
  return h(
    "dl.properties",
    filled.map(([name, value]) => [h("dt", name), h("dd", value)]),
  );
}

export const placeOf = (memory) => ({
  Agent: memory.agent_id,
  User: memory.user_id,
  Scope: memory.scope,
  Session: memory.session_id,
  Project: memory.project_id !== "default" && memory.project_id,
  Task: memory.task_id,
  Document: memory.document_id,
});

export const section = (title, ...content) => h("section", h("h3", title), content);

export const metadataOf = ({ metadata }) =>
  Object.keys(metadata).length > 0 && section("Metadata", h("pre", JSON.stringify(metadata, null, 2)));
