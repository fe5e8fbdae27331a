// Whose memory is shown, the pages, and who is signed in.

import { get } from "./api.js";
import { number } from "./format.js";
import { pickAgent, pickUser } from "./picker.js";
import { current, href } from "./route.js";
import { brand } from "./sign-in.js";
import { switchTheme } from "./theme.js";
import { h } from "./ui/dom.js";
import { icon } from "./ui/icons.js";

function chooser(label, value, bound, onclick) {
  const title = bound ? `This key is bound to this ${label.toLowerCase()}.` : value;
  return h(
    "button.chooser",
    { onclick, title, disabled: bound, "data-key": label, "aria-haspopup": "dialog" },
    h("span", h("small", label), " ", h("b", value)),
    icon(bound ? "lock" : "choose"),
  );
}

const iconButton = (name, label, onclick) =>
  h("button.quiet", { onclick, title: label, "aria-label": label }, icon(name));

export function sidebar({ grant, owner }, pages, shown, leave) {
  // A search is worth repeating for someone else. The other pages' filters are not.
  const turnTo = (ids) => (location.hash = href(shown, { ...ids, q: current().params.q }));
  const links = Object.entries(pages).map(([name, page]) =>
    h(
      "a",
      { href: href(name), "aria-current": name === shown && "page", "data-page": name },
      icon(name),
      page.title,
      h("span.tally"),
    ),
  );
  const [agent, user] = [owner.agent_id, owner.user_id];
  return h(
    "aside.sidebar",
    brand(),
    agent &&
      h(
        "div.owner",
        chooser("Agent", agent, grant.agent_id !== null, () =>
          pickAgent(agent, (id) => turnTo({ agent: id, user: null })),
        ),
        chooser("User", user ?? "All users", grant.user_id !== null, () =>
          pickUser(agent, user, (id) => turnTo({ user: id })),
        ),
      ),
    h("nav", { "aria-label": "Dashboard" }, links),
    h(
      "footer",
      h("span", h("b", { title: "Tenant" }, grant.tenant), h("small", `${grant.role} key`)),
      iconButton("theme", "Switch between light and dark", switchTheme),
      iconButton("leave", "Sign out", leave),
    ),
  );
}

/** Counts what waits for a person: open conflicts and dead letters. The pages themselves report a failure to load. */
export async function showTallies(element, owner) {
  const listings = { conflicts: "/conflicts", backlog: "/dead-letters" };
  for (const [page, path] of Object.entries(listings)) {
    const { total } = await get(path, { ...owner, limit: 1 }).catch(() => ({}));
    element.querySelector(`[data-page=${page}] .tally`).textContent = total ? number(total) : "";
  }
}
