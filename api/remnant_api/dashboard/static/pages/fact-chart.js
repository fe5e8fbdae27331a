// Facts as bars over time, under a slider that picks a moment.

import { count, day, endOf, iso, moment, number, period, words } from "../format.js";
import { remember, showDetails } from "../route.js";
import { h } from "../ui/dom.js";
import { factLink, meta, whose } from "../ui/memories.js";
import { DAY, timeAxis } from "./time-axis.js";

const ROWS_AT_ONCE = 100;

/** Versions of one fact stay together, oldest first. The chain that changed last comes first. */
function inChains(facts) {
  const byId = new Map(facts.map((fact) => [fact.semantic_id, fact]));
  const chains = new Map();
  for (const fact of facts) {
    const passed = new Set([fact]);
    let last = fact;
    for (let next; (next = byId.get(last.superseded_by)) && !passed.has(next); last = next) passed.add(next);
    if (!chains.has(last)) chains.set(last, []);
    chains.get(last).unshift(fact);
  }
  return [...chains.values()].flatMap((chain, number) =>
    chain.map((fact) => ({
      fact,
      chain: number,
      start: Date.parse(fact.valid_from),
      end: Date.parse(endOf(fact)) || Infinity,
    })),
  );
}

/** With no moment picked it is the service's word, since this browser's clock may be off. */
const held = ({ fact, start, end }, at) =>
  at === null ? fact.active : !["archived", "review"].includes(fact.status) && start <= at && at < end;

function rowOf({ fact, start, end }, axis) {
  const vars = { from: axis.place(start), to: axis.place(end) };
  const bar = h(`div.bar.${fact.status}`, {
    vars,
    title: `${fact.status}, ${period(fact)}`,
    "data-open": end > axis.end,
  });
  const state = fact.status !== "active" && h(`span.state.${fact.status}`, fact.status);
  return h(
    "li.row",
    h("div.label", factLink(fact), meta(state, words(fact.fact_type), period(fact), whose(fact))),
    h("div.track", { onclick: () => showDetails({ fact: fact.semantic_id }) }, end > axis.start && bar),
  );
}

/** `facts` come newest first. `now` is the present, or the time as of which they were believed. */
export function factChart(facts, { now, days, asOf, onlyHeld }) {
  const entries = inChains(facts);
  const starts = entries.map((entry) => entry.start);
  const axis = days ? timeAxis(now - days * DAY, now) : timeAxis(Math.min(now, ...starts), Math.max(now, ...starts));
  const named = (time) => (axis.end - axis.start < 30 * DAY ? moment : day)(iso(time));
  let at = Number.isNaN(Date.parse(asOf)) ? null : Date.parse(asOf);
  let room = ROWS_AT_ONCE;

  const keep = () => remember({ as_of: at === null ? null : iso(at) });
  function moveTo(time) {
    at = time;
    draw();
  }
  const slider = h("input", {
    type: "range",
    min: axis.start,
    max: axis.end,
    step: "any",
    "aria-label": "As of",
    oninput: () => moveTo(Math.round(slider.valueAsNumber)),
    onchange: keep,
  });
  const date = h("input", {
    type: "date",
    min: "1000-01-01",
    max: "9000-01-01",
    "aria-label": "As-of date",
    onchange: () => date.validity.valid && (moveTo(date.value ? date.valueAsNumber : null), keep()),
  });
  const reset = h("button", { onclick: () => (moveTo(null), keep()) }, "Now");
  const tally = h("output");
  const rows = h("ul.rows");
  const more = h("button.more", { onclick: () => ((room += ROWS_AT_ONCE), draw()) });
  const ticks = axis.ticks.map((tick) => h("span", { vars: { x: axis.place(tick.at) } }, tick.label));
  const head = h(
    "div.head",
    h("div.when", h("div", h("b", "As of"), date, reset), tally),
    h("div.axis", slider, h("div.ticks", { "aria-hidden": "true" }, ticks)),
  );
  const chart = h("div.chart.card", head, rows, more);

  function draw() {
    const shown = at ?? now;
    const holding = entries.filter((entry) => held(entry, at));
    const listed = onlyHeld ? holding : entries;
    chart.style.setProperty("--at", axis.place(shown));
    slider.value = shown;
    slider.ariaValueText = named(shown);
    if (document.activeElement !== date) date.value = iso(shown).slice(0, 10);
    const when = at === null ? "current" : `held on ${named(at)}`;
    tally.textContent = `${number(holding.length)} of ${count(entries.length, "fact")} ${when}`;
    const visible = listed.slice(0, room);
    for (const [index, entry] of visible.entries()) {
      entry.row ??= rowOf(entry, axis);
      entry.row.classList.toggle("held", held(entry, at));
      entry.row.classList.toggle("follows", entry.chain === visible[index - 1]?.chain);
    }
    if (onlyHeld || rows.childElementCount !== visible.length)
      rows.replaceChildren(...visible.map((entry) => entry.row));
    more.hidden = listed.length <= room;
    more.textContent = `Show more (${number(listed.length - room)} left)`;
  }
  draw();
  return chart;
}
