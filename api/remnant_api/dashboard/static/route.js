// All that a view depends on is in the address's fragment, as in #/facts?agent=a&user=u, so it can be bookmarked.

const DETAILS = ["fact", "episode"];

function parse(url) {
  const [, page, query] = /^#?\/?([^?]*)\??(.*)$/.exec(new URL(url).hash);
  return { page, params: Object.fromEntries(new URLSearchParams(query)) };
}

function fragment(page, params) {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value != null));
  return `#/${page}${query.size ? "?" : ""}${query}`;
}

export const current = () => parse(location.href);

function changed(changes) {
  const { page, params } = current();
  return fragment(page, { ...params, ...changes });
}

/** The address of a page, for the agent and user at hand. */
export function href(page, params = {}) {
  const { agent, user } = current().params;
  return fragment(page, { agent, user, ...params });
}

/** Records a change that the page shows by itself. A `step` is one that the Back button undoes. */
export function remember(changes, { step = false } = {}) {
  const next = changed(changes);
  if (next !== location.hash) history[step ? "pushState" : "replaceState"](null, "", next);
}

/** Opens the details of `{fact}` or `{episode}` over the page, or with neither closes them. */
export function showDetails({ fact, episode } = {}) {
  location.hash = changed({ fact, episode });
}

export function differInDetailsOnly(...urls) {
  const [one, other] = urls.map(parse).map(({ page, params }) => {
    for (const name of DETAILS) delete params[name];
    return fragment(page, params);
  });
  return one === other;
}
