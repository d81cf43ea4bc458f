const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

export const number = (value: number): string => value.toLocaleString("en");

export const count = (value: number, one: string, many = `${one}s`): string =>
  `${number(value)} ${value === 1 ? one : many}`;

export function bytes(value: number): string {
  if (value < 1024) return `${value} B`;
  return value < 1024 ** 2 ? `${(value / 1024).toFixed(1)} KiB` : `${(value / 1024 ** 2).toFixed(1)} MiB`;
}

export const milliseconds = (value: number): string => `${value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0)} ms`;

export const date = (time: string): string => new Date(time).toLocaleDateString("en", { dateStyle: "medium" });

export const clock = (time: string): string =>
  new Date(time).toLocaleTimeString("en", { timeStyle: "short", hourCycle: "h23" });

export function ago(time: string): string {
  const age = Date.now() - Date.parse(time);
  if (Math.abs(age) < MINUTE) return "just now";
  if (age < 0 || age >= 14 * DAY) return date(time);
  const [unit, size] =
    age < HOUR ? (["minute", MINUTE] as const) : age < DAY ? (["hour", HOUR] as const) : (["day", DAY] as const);
  return RELATIVE.format(-Math.floor(age / size), unit);
}

/** `next_step` as `Next step`. */
export const sentence = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/** How an item is cited, with a UUID cut to its first group. */
export const handle = (prefix: string, id: string | number): string =>
  prefix + (typeof id === "number" ? id : id.slice(0, 8));

/** Keeps a row that shows two lines from laying out a quarter of a megabyte. */
export const excerpt = (text: string, length = 600): string =>
  text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
