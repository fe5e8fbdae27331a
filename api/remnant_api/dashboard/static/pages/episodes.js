import { get } from "../api.js";
import { clock, count, day, zone } from "../format.js";
import { current, href, remember } from "../route.js";
import { dateInput, fetchPage, input, pager, select, toolbar } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { badge, episodeLink, meta, status, time, voiceOf, whose } from "../ui/memories.js";
import { empty, region } from "../ui/states.js";

export const title = "Episodes";
export const summary = "All that was said and done, by when it happened.";

const PAGE = 50;
const OUTCOMES = [
  ["", "Any"],
  ["success", "success"],
  ["partial", "partial"],
  ["failure", "failure"],
  ["unknown", "unknown"],
];

const filtersIn = ({ since, until, session, kind, tag, outcome }) => ({
  since,
  until: until && `${until}T23:59:59.999999Z`,
  session_id: session,
  kind,
  tags: tag,
  outcome,
});

function entry(episode) {
  const failed = Object.entries(episode.processing).filter(([, stage]) => stage.state === "failed");
  const facts = episode.consolidated_into.length;
  return h(
    `li.${episode.role}`,
    h("div.at", time(episode.occurred_at, clock(episode.occurred_at)), h("small", zone(episode.occurred_at))),
    h(
      "div.what",
      episode.title && h("b.stored", { dir: "auto" }, episode.title),
      episodeLink(episode),
      meta(
        h("span.who", voiceOf(episode)),
        episode.session_id && `session ${episode.session_id}`,
        whose(episode),
        episode.kind && badge(episode.kind),
        episode.tags.map((tag) => `#${tag}`),
        episode.outcome !== "unknown" && status(episode.outcome),
        facts > 0 && badge(count(facts, "fact"), "accent"),
        failed.map(([name]) => badge(`${name} failed`, "bad")),
      ),
    ),
  );
}

/** Runs of the same date. Episodes with different offsets can bring a date up twice, and order comes first. */
function byDay(episodes) {
  const days = [];
  for (const episode of episodes) {
    const date = day(episode.occurred_at);
    if (days.at(-1)?.date !== date) days.push({ date, entries: [] });
    days.at(-1).entries.push(entry(episode));
  }
  return days.map(({ date, entries }) => h("section.day", h("h2", date), h("ol.card", entries)));
}

export function show({ owner, params }) {
  const [timeline, refresh] = region(async () => {
    const { params: asked } = current();
    const filters = filtersIn(asked);
    const found = await fetchPage(asked.page, PAGE, (range) =>
      get("/episodes", { ...owner, ...filters, order: asked.order, ...range }),
    );
    if (found.total)
      return [
        pager(found, "episode", turnTo),
        byDay(found.episodes),
        found.pages > 1 && pager(found, "episode", turnTo),
      ];
    if (!Object.values(filters).some(Boolean)) {
      return empty("episodes", "No episodes", "Nothing has been written for this agent and user.");
    }
    return empty(
      "search",
      "No episode matches",
      "Sessions, kinds and tags must match in full.",
      h("a.button", { href: href("episodes") }, "Clear the filters"),
    );
  });
  function turnTo(page) {
    remember({ page }, { step: true });
    refresh().then(() => scrollTo(0, 0));
  }
  const filters = toolbar(
    (values) => (remember({ ...values, page: null }), refresh()),
    select("Order", "order", params.order, [
      ["", "Newest first"],
      ["oldest", "Oldest first"],
    ]),
    dateInput("From", "since", params.since),
    dateInput("To", "until", params.until),
    ["Session", "Kind", "Tag"].map((label) =>
      input(label, label.toLowerCase(), params[label.toLowerCase()], { type: "search", size: 10 }),
    ),
    select("Outcome", "outcome", params.outcome, OUTCOMES),
  );
  refresh();
  return { content: [filters, timeline], refresh };
}
