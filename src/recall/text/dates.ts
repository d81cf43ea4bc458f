/** From and to, in minutes since 1970. */
export type Period = readonly [number, number];

const DAY = 24 * 60;

const MONTHS = "january february march april may june july august september october november december".split(" ");
const MONTH = `(${MONTHS.join("|")}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)`;
const DAY_OF_MONTH = String.raw`(\d{1,2})(?:st|nd|rd|th)?\b`;
const SPELLED = new RegExp(
  String.raw`\b(?:(in|of|during) )?(?:${DAY_OF_MONTH} (?:of )?)?${MONTH}\b\.?,? ?(?:${DAY_OF_MONTH},? ?)?(\d{4})?`,
  "gi",
);
/** One that a time of day follows is a line of a log, not a date that is asked about. */
const NUMERIC = /\b(\d{4})[-年](\d{1,2})[-月](?:(\d{1,2})(?!\d|[T ]\d\d:))?(?!\d)/;
const YEAR = /\b(?:in|during|of) (20\d\d)\b/i;
/** How many days ago each begins and ends. */
const RELATIVE: [RegExp, number, number][] = [
  [/\byesterday\b/i, 2, 0.5],
  [/\blast week\b/i, 14, 3],
  [/\blast month\b/i, 60, 14],
];
const TELLS_TIME =
  /\b(?:yesterday|today|tonight|tomorrow|ago|last|next|recently|since|weekend|week|month|years?|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b/i;

export const tellsTime = (text: string): boolean => TELLS_TIME.test(text);
export const asksTime = (text: string): boolean => /^\W*when\b|\bhow long\b/i.test(text);

function period(year: number, month: number, day: number): Period {
  const end = day ? Date.UTC(year, month, day + 1) : Date.UTC(year, month + 1);
  return [Date.UTC(year, month, day || 1) / 60_000, end / 60_000];
}

/** The time that `text` names. A date without a year stands for that date in each of the last ten. */
export function periodsIn(text: string, now: Date): Period[] {
  const numeric = NUMERIC.exec(text);
  if (numeric) return [period(Number(numeric[1]), Number(numeric[2]) - 1, Number(numeric[3] ?? 0))];
  for (const [, preposition, before, name = "", after, year] of text.matchAll(SPELLED)) {
    // Alone, "may" and "march" are verbs, and "April" is a person.
    if (!(preposition ?? before ?? after ?? year)) continue;
    const month = MONTHS.findIndex((full) => full.startsWith(name.toLowerCase()));
    const years = year ? [Number(year)] : Array.from({ length: 10 }, (_, back) => now.getUTCFullYear() - back);
    return years.map((each) => period(each, month, Number(before ?? after ?? 0)));
  }
  const year = Number(YEAR.exec(text)?.[1]);
  if (year) return [[period(year, 0, 0)[0], period(year, 11, 0)[1]]];
  const minute = now.getTime() / 60_000;
  return RELATIVE.filter(([words]) => words.test(text)).map(([, from, to]) => [minute - from * DAY, minute - to * DAY]);
}

/** 1 inside a period. It fades over a week afterwards, when people still tell of it, and over a day before. */
export function nearness(minute: number, periods: readonly Period[]): number {
  let days = Number.POSITIVE_INFINITY;
  for (const [from, to] of periods) days = Math.min(days, Math.max(0, (from - minute) / DAY, (minute - to) / DAY / 7));
  return days > 5 ? 0 : Math.exp(-days);
}
