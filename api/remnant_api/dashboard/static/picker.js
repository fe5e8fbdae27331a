// Choosing an agent or a user, among any number of them.

import { get } from "./api.js";
import { count, day, number } from "./format.js";
import { openDialog } from "./ui/dialogs.js";
import { h } from "./ui/dom.js";
import { icon } from "./ui/icons.js";
import { region } from "./ui/states.js";

const SHOWN = 50;
const PAGE = 1000;

export const byActivity = (a, b) => Date.parse(b.last_active_at) - Date.parse(a.last_active_at);

/** `find` takes what has been typed, and resolves to `{choices, total}`. */
function pick(title, chosen, find, choose) {
  const box = h("input", {
    type: "search",
    "aria-label": title,
    placeholder: title,
    maxlength: 256,
    oninput: () => reload(),
  });
  const option = ({ id, label, note }) =>
    h(
      "button.option",
      { "aria-current": id === chosen && "true", onclick: () => (dialog.close(), choose(id)) },
      h("span", h("b", label), note && h("small", note)),
      id === chosen && icon("check"),
    );
  const [list, reload] = region(async () => {
    const { choices, total } = await find(box.value.trim());
    const more = total > SHOWN && `The first ${SHOWN} of ${number(total)}. Type to narrow them down.`;
    return [choices.map(option), (more || !total) && h("p.muted.small", more || "None matches.")];
  });
  function onkeydown(event) {
    const stops = [box, ...list.querySelectorAll("button")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops.at((stops.indexOf(document.activeElement) + step) % stops.length).focus();
    else if (event.key === "Enter" && event.target === box) reload().then(() => list.querySelector(".option")?.click());
    else if (event.key === "Escape") dialog.close();
    else return;
    event.preventDefault();
  }
  const dialog = openDialog("dialog.picker", title, h("div", { onkeydown }, box, list));
  reload();
}

async function allAgents() {
  const agents = [];
  for (;;) {
    const page = await get("/agents", { limit: PAGE, offset: agents.length });
    agents.push(...page.agents);
    if (page.agents.length < PAGE) return agents.sort(byActivity);
  }
}

export function pickAgent(chosen, choose) {
  let loading;
  async function find(text) {
    loading ??= allAgents().catch((error) => ((loading = null), Promise.reject(error)));
    const found = (await loading).filter((agent) =>
      `${agent.agent_id}\n${agent.name}`.toLowerCase().includes(text.toLowerCase()),
    );
    const choices = found.slice(0, SHOWN).map((agent) => ({
      id: agent.agent_id,
      label: agent.name === agent.agent_id ? agent.name : `${agent.name} (${agent.agent_id})`,
      note: `${count(agent.total_episodes, "episode")} · ${count(agent.total_semantic_memories, "fact")} · active ${day(agent.last_active_at)}`,
    }));
    return { choices, total: found.length };
  }
  pick("Find an agent", chosen, find, choose);
}

export function pickUser(agent_id, chosen, choose) {
  async function find(contains) {
    const { users, total } = await get("/users", { agent_id, contains, limit: SHOWN });
    const everyone = contains ? [] : [{ id: "", label: "All users", note: count(total, "user") }];
    return { choices: [...everyone, ...users.map((user) => ({ id: user.user_id, label: user.user_id }))], total };
  }
  pick("Find a user", chosen ?? "", find, choose);
}
