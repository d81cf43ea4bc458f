// Recognises a question about what was worked on at some time. It is English only, and days are this machine's.
import { periodsIn } from "../text/dates.js";
import { sentenceEnds } from "../text/terms.js";
import { subjectOf } from "./subject.js";

/** A longer prompt is about something else, even if it holds such a question. */
const MAX_CHARACTERS = 600;

const WEEKDAYS = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];
const NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
const AMOUNT = `(\\d{1,3}|an?|(?:a )?(?:few|couple(?: of)?)|${NUMBERS.join("|")})`;

const ASKS =
  /\b(?:what|which|where)(?:'s|'d| \w+){0,6}? (?:we|i|you)\b|\bwhat(?:'s| has| was| were| got| else| all)* (?:been )?(?:happened|changed|done|fixed|shipped|worked|finished)\b|\bwhat (?:was|were) (?:the|our|my) (?:last|latest|most recent)\b|\b(?:recap|summari[sz]e|summary of|catch me up|remind me|stand-?up|continue|resume|pick up)\b/;
const LOOKS_AHEAD =
  /\b(?:should|shall|will|can|could|need to|going to|want to|have to|to do|(?:do|are) (?:we|i|you))\b/;
const LATEST_EPISODE =
  /\b(?:last|latest|most recent) (?:thing|task)\b|\b(?:we|i|you) (?:last|most recently)\b|\b(?:on|do|doing|did|done) (?:last|most recently)\W*$|\b(?:leave|left) off\b|\bwhere (?:were we|was i)\W*$|\bwhat (?:were we|was i) (?:working on|doing)\W*$/;
const LATEST_SESSION = /\b(?:last|previous) (?:time|session|conversation|chat)\b/;
const LATELY = /\b(?:recently|lately)\b/;

/** The words of such a question, which are not its subject. */
const ASKING = `${WEEKDAYS.join(" ")} ${NUMBERS.join(" ")} yesterday morning afternoon evening night weekend hour month past
  couple earlier recent recently lately latest previous session conversation chat recap remind catch standup pick resume
  repo repository project codebase touch tackle achieve spend spent built made brief briefly overview list bullet sentence
  january february march april may june july august september october november december jan feb mar apr jun jul aug sep
  sept oct nov dec`;

export interface AskedTime {
  /** Absent in a question about the latest work, however long ago that was. */
  period?: { from: Date; to: Date };
  /** What "the latest work" means, without a period. */
  latest?: "episode" | "session" | "few";
  /** The terms of what else it names, as in "what did we do about retries yesterday?" */
  subject: Set<number>;
}

const amountOf = (word = ""): number =>
  Number(word) || NUMBERS.indexOf(word) + 1 || (/few/.test(word) ? 3 : /couple/.test(word) ? 2 : 1);

function periodOf(text: string, now: Date): [Date, Date] | undefined {
  const day = (back: number, hour = 0): Date => new Date(now.getFullYear(), now.getMonth(), now.getDate() - back, hour);
  const days = (back: number, length = 1): [Date, Date] => [day(back), day(back - length)];
  const month = (back: number): Date => new Date(now.getFullYear(), now.getMonth() - back);
  const sinceMonday = (now.getDay() + 6) % 7;

  const [, span, spanUnit] =
    new RegExp(`\\b(?:(?:last|past) ${AMOUNT} |past |the last )(hour|day|week|month)s?\\b`).exec(text) ?? [];
  const [, ago, agoUnit] = new RegExp(`\\b${AMOUNT} (hour|day|week|month)s? ago\\b`).exec(text) ?? [];
  const amount = amountOf(span ?? ago);
  if ((spanUnit ?? agoUnit) === "hour")
    return [new Date(now.getTime() - (amount + (ago ? 1 : 0)) * 3_600_000), day(-1)];
  if (spanUnit) return [day(amount * (spanUnit === "day" ? 1 : spanUnit === "week" ? 7 : 30)), day(-1)];
  if (agoUnit === "day") return /few/.test(text) ? days(5, 4) : days(amount);
  if (agoUnit === "week") return days(7 * amount + 3, 7);
  if (agoUnit === "month") return days(30 * amount + 15, 30);
  if (/\bday before yesterday\b/.test(text)) return days(2);
  if (/\byesterday\b/.test(text)) return days(1, /\btoday\b/.test(text) ? 2 : 1);
  if (/\blast night\b/.test(text)) return [day(1, 17), day(0, 6)];
  if (/\b(?:today|tonight|this (?:morning|afternoon|evening))\b/.test(text)) return days(0);
  if (/\bweekend\b/.test(text)) return days((now.getDay() + 1) % 7, 2);
  const weekday = WEEKDAYS.findIndex((name) => text.includes(name));
  if (weekday >= 0) {
    if (/\blast week\b/.test(text)) return days(sinceMonday + 7 - ((weekday + 6) % 7));
    return days((now.getDay() - weekday + 7) % 7 || 7);
  }
  if (/\blast week\b/.test(text)) return days(sinceMonday + 7, 7);
  if (/\bthis week\b/.test(text)) return days(sinceMonday, 7);
  if (/\blast month\b/.test(text)) return [month(1), month(0)];
  if (/\bthis month\b/.test(text)) return [month(0), month(-1)];
  // Those periods are dates in UTC, and a date without a year comes once for each recent year.
  const local = (minute: number): Date => new Date((minute + new Date(minute * 60_000).getTimezoneOffset()) * 60_000);
  const named = periodsIn(text, now).find(([from]) => local(from) <= now);
  return named && [local(named[0]), local(named[1])];
}

export function askedTime(prompt: string, now: Date): AskedTime | undefined {
  if (prompt.length > MAX_CHARACTERS) return undefined;
  const text = prompt.toLowerCase().replaceAll("’", "'");
  for (const [index, end] of sentenceEnds(text).entries()) {
    const whole = text.slice(sentenceEnds(text)[index - 1] ?? 0, end).trim();
    // "Can you remind me…" asks about the past all the same, and "…, and keep it short" is no part of the subject.
    const sentence = whole
      .replace(/\b(?:can|could|will|do) you\b/, "")
      .replace(/(?:,|;| -| and)+ (?:keep|be|answer|reply|in|no|what should)\b.*/, "");
    if (!ASKS.test(sentence) || LOOKS_AHEAD.test(sentence)) continue;
    const asking = subjectOf(ASKING);
    const subject = new Set(
      [...subjectOf(sentence.replace(/\b\d+(?:st|nd|rd|th)?\b/g, ""))].filter((term) => !asking.has(term)),
    );
    const [from, to] = periodOf(sentence, now) ?? [];
    if (from && to) return { period: { from, to: /\bsince\b/.test(sentence) ? now : to }, subject };
    if (LATEST_SESSION.test(sentence)) return { latest: "session", subject };
    if (LATEST_EPISODE.test(sentence)) return { latest: "episode", subject };
    if (LATELY.test(sentence)) return { latest: "few", subject };
  }
  return undefined;
}
