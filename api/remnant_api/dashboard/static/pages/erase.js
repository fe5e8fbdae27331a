import { get, post } from "../api.js";
import { count } from "../format.js";
import { href } from "../route.js";
import { confirmed } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { meta, status, time } from "../ui/memories.js";
import { action, empty, notice, region } from "../ui/states.js";

export const title = "Erase";
export const summary =
  "Remove all that a user or an agent wrote, from every store. To erase one fact or episode, open it.";
export const needsAgent = false;

const POLL_MS = 1000;

function receipt(id, signal) {
  const [element, reload] = region(async () => {
    const erasure = await get(`/erasures/${encodeURIComponent(id)}`);
    if (erasure.status !== "done") setTimeout(() => signal.aborted || reload({ quiet: true }), POLL_MS);
    const note =
      erasure.status === "done"
        ? "Every store has carried it out."
        : "Hidden from every read. The indexes are following.";
    return h(
      "div.choice.card",
      { role: "status", "aria-label": "Receipt" },
      h(
        "div",
        h("h2", `Erased ${count(erasure.episodes, "episode")} and ${count(erasure.semantic_memories, "fact")}`),
        h("p.muted", note),
        meta(time(erasure.created_at), h("span", "receipt ", h("code", erasure.erasure_id))),
      ),
      status(erasure.status),
    );
  });
  reload();
  return element;
}

function choice(verb, text, writer, keptAgent) {
  async function erase() {
    const typed = writer.user_id ?? writer.agent_id;
    const question = { title: `${verb}?`, text: [text, " This cannot be undone."], verb: "Erase", typed };
    if (!(await confirmed(question))) return;
    const { erasure_id } = await post("/erase", writer);
    location.hash = href("erase", { agent: keptAgent, user: keptAgent && "", receipt: erasure_id });
  }
  return h(
    "div.choice.card",
    h("div", h("h2", verb), h("p.muted", text)),
    action("button.danger", "Erase…", erase, { "aria-label": verb }),
  );
}

function choices(grant, { agent_id, user_id }) {
  if (grant.role !== "admin") {
    return empty(
      "lock",
      "This needs an admin key",
      `The role of this key is “${grant.role}”. Sign in with an admin key to erase a user or an agent.`,
    );
  }
  if (!agent_id) return empty("check", "Nothing to erase", "No memories are stored.");
  // A bound key's own ids narrow every erasure, so a wider choice would promise more than it does.
  return [
    user_id &&
      choice(
        "Erase this user from this agent",
        `All that “${user_id}” wrote through “${agent_id}”, in any scope.`,
        { agent_id, user_id },
        agent_id,
      ),
    user_id &&
      !grant.agent_id &&
      choice("Erase this user everywhere", `All that “${user_id}” wrote through any agent.`, { user_id }, agent_id),
    !grant.user_id &&
      choice("Erase this agent", `All that was written through “${agent_id}”, for every user.`, { agent_id }, null),
    !user_id && notice("plain", "To erase one user, pick them in the sidebar first."),
  ];
}

export const show = ({ grant, owner, params, signal }) => ({
  content: [params.receipt && receipt(params.receipt, signal), choices(grant, owner)],
});
