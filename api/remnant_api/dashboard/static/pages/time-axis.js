// A stretch of time laid out from left to right, in UTC.

import { clock, iso, month } from "../format.js";

const MINUTE = 60_000;
export const DAY = 1440 * MINUTE;
const MOST_TICKS = 6;
const STEPS = [1, 2, 5, 15, 30, 60, 180, 360, 720, 1440, 2880, 5760, 10080, 20160].map((minutes) => minutes * MINUTE);
const MONTH_STEPS = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24000];

function evenTicks(start, end, step) {
  const ticks = [];
  for (let at = Math.ceil(start / step) * step; at <= end; at += step) {
    const time = iso(at);
    ticks.push({ at, label: at % DAY ? clock(time) : `${Number(time.slice(8, 10))} ${month(time)}` });
  }
  return ticks;
}

function calendarTicks(start, end) {
  const step = MONTH_STEPS.find((months) => (end - start) / (months * 30.4 * DAY) <= MOST_TICKS);
  const first = new Date(start);
  const ticks = [];
  for (let n = Math.ceil((first.getUTCFullYear() * 12 + first.getUTCMonth() + 1) / step) * step; ; n += step) {
    const [year, at] = [Math.floor(n / 12), Date.UTC(Math.floor(n / 12), n % 12)];
    if (at > end) return ticks;
    ticks.push({ at, label: step < 12 ? `${month(iso(at))} ${year}` : String(year) });
  }
}

/** Covers `first` to `last`, with a margin on each side. */
export function timeAxis(first, last) {
  const length = Math.max(last - first, 2 * MINUTE);
  const [start, end] = [Math.round(last - length * 1.04), Math.round(last + length * 0.06)];
  const step = STEPS.find((each) => (end - start) / each <= MOST_TICKS);
  return {
    start,
    end,
    ticks: step ? evenTicks(start, end, step) : calendarTicks(start, end),
    /** Where a time lies, from 0 to 1. */
    place: (at) => Math.min(Math.max((at - start) / (end - start), 0), 1),
  };
}
