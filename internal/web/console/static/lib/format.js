// Numbers and times as people read them.

import { h } from "./dom.js";

export const numeral = (n) => n.toLocaleString("en");

export const count = (n, noun) => `${numeral(n)} ${noun}${n === 1 ? "" : "s"}`;

/** Puts the total of a list in words. The server stops counting at 10,000, or earlier if counting is costly. */
export function totalText(total, noun) {
  const amount = count(total.count, noun);
  if (total.exact) return amount;
  return total.count === 10_000 ? `more than ${amount}` : `at least ${amount}`;
}

export const clip = (text, length) => (text.length > length ? `${text.slice(0, length)}…` : text);

function scaled(amount, units) {
  const [size, unit] = units.find(([size]) => amount >= size) ?? units.at(-1);
  const n = amount / size;
  return `${n < 10 ? Math.round(n * 10) / 10 : Math.round(n)} ${unit}`;
}

export const duration = (ms) => scaled(ms, [[864e5, "d"], [36e5, "h"], [6e4, "min"], [1e3, "s"], [1, "ms"]]);

export const bytes = (n) => scaled(n, [[2 ** 30, "GiB"], [2 ** 20, "MiB"], [2 ** 10, "KiB"], [1, "bytes"]]);

/** 2025-01-31 14:05:09, in the browser's time zone. Swedish writes it so. */
export const stamp = (time) => new Date(time).toLocaleString("sv");

/** Turns what a datetime-local field holds into RFC 3339. What is no time stays as it is, and the server explains it. */
export const instant = (local) => local && (new Date(local).toJSON() ?? local);

export const exactly = (time) => h("time", { datetime: time, title: time }, stamp(time));

function relatively(time) {
  const ahead = Date.parse(time) - Date.now();
  const span = duration(Math.max(1, Math.round(Math.abs(ahead) / 1000)) * 1000);
  return h("time", { datetime: time, title: stamp(time) }, ahead > 0 ? `in ${span}` : `${span} ago`);
}

/** "2025-01-31 14:05:09 (in 3 d)". */
export const deadline = (time) => [exactly(time), " ", h("span.relative", "(", relatively(time), ")")];

/** "5 min ago". A time that is still to come is shown as a deadline. */
export const when = (time) => (Date.parse(time) > Date.now() ? deadline(time) : relatively(time));
