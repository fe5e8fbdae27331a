// Why a hit ranked as it did.

import { words } from "../format.js";
import { h } from "../ui/dom.js";

const FEATURES = {
  dense: "Close in meaning",
  keyword: "Shares keywords",
  late: "Matches word by word",
  literal: "Has the exact code or number",
  late_before: "Matches with the turns before it",
  late_session: "Its session matches",
  keyword_around: "Keywords in nearby turns",
  keyword_session: "Keywords in its session",
  answers: "Answers a matching question",
  shares_entity: "Shares an entity with a match",
  speaker_named: "The query names its speaker",
  from_user: "Said by the user",
  first_person: "In the first person",
  substance: "Its length",
  near_date: "Near the date asked about",
  tells_when: "Tells when",
  source: "Its evidence matches",
  cross_encoder: "The cross-encoder's verdict",
};

const labelOf = (name) => FEATURES[name] ?? words(name);

/** `largest` is the largest contribution in the whole list, so that bars compare between hits. */
export function reasons({ score, explain }, largest, open) {
  const parts = Object.entries(explain.contributions).filter(([, value]) => Math.abs(value) >= 0.005);
  parts.sort((a, b) => b[1] - a[1]);
  const row = ([name, value]) =>
    h(
      "tr",
      h("th", { scope: "row" }, labelOf(name), " ", h("code", name)),
      h("td", h(value < 0 ? "div.meter.against" : "div.meter", { vars: { share: Math.abs(value) / largest } })),
      h("td", `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`),
    );
  const [total, relevance, prior, decay] = [score, explain.relevance, explain.prior, explain.decay].map((value) =>
    value.toFixed(3),
  );
  return h(
    "details.reasons",
    { open },
    h("summary", "Why it ranked here"),
    h("table", h("tbody", parts.map(row))),
    h("p.muted.small", `score ${total} = relevance ${relevance} × prior ${prior} × decay ${decay}`),
  );
}
