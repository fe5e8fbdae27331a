// Numbers, times and names as people read them. A time is shown with the offset that it was written with.

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

export const number = (value) => value.toLocaleString("en");
export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const words = (name) => name.replaceAll("_", " ");
export const iso = (milliseconds) => new Date(milliseconds).toISOString();

export const month = (time) => MONTHS[time.slice(5, 7) - 1];
export const day = (time) => `${Number(time.slice(8, 10))} ${month(time)} ${time.slice(0, 4)}`;
export const clock = (time) => time.slice(11, 16);
export const zone = (time) => `UTC${/[+-]\d\d:\d\d$/.exec(time)?.[0] ?? ""}`;
export const moment = (time) => `${day(time)}, ${clock(time)} ${zone(time)}`;

/** The earlier of a fact's two ways to end, or null. */
export function endOf(fact) {
  const ends = [fact.valid_until, fact.expires_at].filter(Boolean);
  return ends.sort((a, b) => Date.parse(a) - Date.parse(b))[0] ?? null;
}

export function period(fact) {
  const [start, end] = [fact.valid_from, endOf(fact)];
  if (!end) return `${Date.parse(start) > Date.now() ? "from" : "since"} ${day(start)}`;
  if (Date.parse(end) <= Date.parse(start)) return `overruled as of ${day(start)}`;
  return day(start) === day(end) ? `${day(start)}, ${clock(start)} to ${clock(end)}` : `${day(start)} to ${day(end)}`;
}

/** The service counts characters in code points, and JavaScript in halves of surrogate pairs. */
export const slice = (text, start, end) => Array.from(text).slice(start, end).join("");

export const clip = (text, most) =>
  text.length > most ? `${text.slice(0, most).replace(/[\s\ud800-\udbff]+$/, "")}…` : text;
