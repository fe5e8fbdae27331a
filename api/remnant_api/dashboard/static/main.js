// Signs in, and shows the page that the address names.
//
// A page's module exports `title`, `summary` and `show({grant, owner, params, signal})`, which returns
// `{content, refresh}`. Unless it exports `needsAgent = false`, it is shown only once there is an agent.

import { get, hasToken, signIn, signOut } from "./api.js";
import { syncDetails } from "./details/drawer.js";
import * as backlog from "./pages/backlog.js";
import * as conflicts from "./pages/conflicts.js";
import * as episodes from "./pages/episodes.js";
import * as erase from "./pages/erase.js";
import * as facts from "./pages/facts.js";
import * as graph from "./pages/graph.js";
import * as search from "./pages/search.js";
import { welcome } from "./pages/welcome.js";
import { byActivity } from "./picker.js";
import { current, differInDetailsOnly, remember } from "./route.js";
import { showTallies, sidebar } from "./sidebar.js";
import { codeIn, signInForm } from "./sign-in.js";
import { applyTheme } from "./theme.js";
import { fill, h } from "./ui/dom.js";
import { failure, toast } from "./ui/states.js";

const PAGES = { facts, search, episodes, conflicts, graph, backlog, erase };
const app = document.getElementById("app");
let grant = null;
let visit = new AbortController();

/** Ends the polling and the listeners of the page that was shown. */
function newVisit() {
  visit.abort();
  visit = new AbortController();
  return visit.signal;
}

function askToSignIn(reason) {
  newVisit();
  grant = null;
  for (const dialog of document.querySelectorAll("dialog")) dialog.remove();
  document.title = "Sign in · Remnant";
  fill(app, signInForm(reason, show));
}

async function leave() {
  const reason = await signOut().catch(() => "The service could not be told. The token is gone from this browser.");
  history.replaceState(null, "", location.pathname);
  askToSignIn(reason);
}

/** The key's own ids, else the address's, else the agent that was active last and its user if it has only one. */
async function findOwner({ agent, user }) {
  const latest = async () => (await get("/agents", { limit: 200 })).agents.sort(byActivity)[0]?.agent_id;
  const agent_id = grant.agent_id ?? (agent || (await latest()) || null);
  let user_id = grant.user_id ?? user;
  if (agent_id && user_id === undefined) {
    const { users, total } = await get("/users", { agent_id, limit: 1 });
    user_id = total === 1 ? users[0].user_id : "";
  }
  return { agent_id, user_id: user_id || null };
}

function draw(name, view) {
  const page = PAGES[name];
  const { content, refresh } = view.owner.agent_id || page.needsAgent === false ? page.show(view) : welcome(show);
  const side = sidebar(view, PAGES, name, leave);
  const heading = h("h1", { tabindex: -1 }, page.title);
  const skip = h("button.skip", { onclick: () => heading.focus() }, "Skip to the page");
  const moved = app.querySelector(".sidebar") !== null;
  fill(app, skip, side, h(`main.page.${name}`, h("header", heading, h("p", page.summary)), content));
  document.title = `${page.title} · Remnant`;
  scrollTo(0, 0);
  (app.querySelector("[data-first]") ?? (moved ? heading : null))?.focus();
  const tally = () => showTallies(side, view.owner);
  addEventListener("memories-changed", () => (refresh?.(), tally()), { signal: view.signal });
  tally();
  syncDetails(grant);
}

async function show() {
  const signal = newVisit();
  const { page, params } = current();
  try {
    grant ??= await get("/dashboard/token");
    const owner = await findOwner(params);
    if (signal.aborted) return;
    const name = Object.hasOwn(PAGES, page) ? page : "facts";
    if (name !== page) history.replaceState(null, "", `#/${name}`);
    remember({ agent: owner.agent_id, user: owner.agent_id && (owner.user_id ?? "") });
    draw(name, { grant, owner, params, signal });
  } catch (error) {
    if (!signal.aborted) fill(app, h("main.sign-in", failure(error, show)));
  }
}

async function arrive() {
  const code = codeIn(location.hash);
  if (code === undefined) return hasToken() ? show() : askToSignIn();
  history.replaceState(null, "", location.pathname);
  grant = null;
  try {
    await signIn(code);
  } catch (error) {
    const reason = error.status === 401 ? "That link has been used, or has expired." : error.message;
    if (!hasToken()) return askToSignIn(reason);
    toast(`${reason} You are signed in as before.`);
  }
  return show();
}

addEventListener("hashchange", ({ oldURL, newURL }) => {
  if (grant && differInDetailsOnly(oldURL, newURL)) syncDetails(grant);
  else arrive();
});
addEventListener("signed-out", () => askToSignIn("Your sign-in has ended, or its key was revoked."));
// Another tab has signed in or out, and all tabs share one token.
addEventListener("storage", ({ key }) => {
  applyTheme();
  if (key === "remnant.theme") return;
  grant = null;
  arrive();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.closest("input, select, dialog")) return;
  event.preventDefault();
  const box = app.querySelector("[name=q]");
  if (box) box.focus();
  else app.querySelector("[data-page=search]")?.click();
});
applyTheme();
arrive();
