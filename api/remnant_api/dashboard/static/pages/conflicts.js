import { whyLocked } from "../access.js";
import { get, post } from "../api.js";
import { count, moment, period } from "../format.js";
import { current, remember } from "../route.js";
import { fetchPage, pager, select, toolbar } from "../ui/controls.js";
import { confirmed } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { badge, factLink, meta, status, whose } from "../ui/memories.js";
import { action, announceChange, empty, notice, region, toast } from "../ui/states.js";

export const title = "Conflicts";
export const summary = "Contradictions that time does not settle. Say which fact stands, and the other one ends.";

const PAGE = 20;
const REASONS = {
  same_time: "Two values were stated for the same moment",
  operator: "A statement goes against an operator's fact",
  contradicts: "One fact was stated to contradict the other",
};

function card(conflict, grant) {
  const open = conflict.status === "open";
  const locked = conflict.memories.map((fact) => whyLocked(grant, fact)).find(Boolean);
  async function resolve(winner) {
    const agreed = await confirmed({
      title: winner ? "Keep this fact?" : "Keep neither fact?",
      quote: winner?.fact,
      text: `${winner ? "The other one ends, and stays" : "Both end now, and stay"} in the history. To change a verdict later, state a new fact.`,
      verb: "Resolve",
      gentle: true,
    });
    if (!agreed) return;
    await post(`/conflicts/${conflict.conflict_id}/resolve`, { winner_id: winner?.semantic_id ?? null });
    toast("Resolved.");
    announceChange();
  }
  const side = (fact) =>
    h(
      "li",
      factLink(fact),
      meta(status(fact.status), period(fact), whose(fact)),
      meta(
        `authority: ${fact.authority}`,
        count(fact.source_episode_ids.length, "source"),
        `recorded ${moment(fact.created_at)}`,
      ),
      open && !locked && action("button", "Keep this one", () => resolve(fact), { "data-key": fact.semantic_id }),
      fact.semantic_id === conflict.winner_id && badge("kept", "accent"),
    );
  return h(
    "article.conflict.card",
    h(
      "header",
      h("h2", REASONS[conflict.reason] ?? conflict.reason),
      open &&
        !locked &&
        action("button.quiet", "Keep neither", () => resolve(null), { "data-key": conflict.conflict_id }),
      !open && badge(conflict.winner_id ? "resolved" : "neither was kept"),
    ),
    h("ul", conflict.memories.map(side)),
    open && locked && notice("plain", locked),
  );
}

export function show({ grant, owner, params }) {
  const [list, refresh] = region(async () => {
    const { status: state, page } = current().params;
    const found = await fetchPage(page, PAGE, (range) => get("/conflicts", { ...owner, status: state, ...range }));
    if (found.total) {
      const turnTo = (to) => (remember({ page: to }, { step: true }), refresh());
      return [pager(found, "conflict", turnTo), found.conflicts.map((conflict) => card(conflict, grant))];
    }
    if (state === "resolved") return empty("conflicts", "No resolved conflicts", "Each verdict will be listed here.");
    return empty(
      "check",
      "No open conflicts",
      "A later fact replaces an earlier one by itself. Only what time cannot settle comes here.",
    );
  });
  const apply = (values) => (remember({ ...values, page: null }), refresh());
  refresh();
  const filters = toolbar(
    apply,
    select("Show", "status", params.status, [
      ["", "Open"],
      ["resolved", "Resolved"],
    ]),
  );
  return { content: [filters, list], refresh };
}
