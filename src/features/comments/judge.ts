import { stemmer } from "stemmer";
import type { Comment } from "./extract.js";

export type Fault = "narrates the change" | "restates the code";

/** Directives, markers of work and of test phases, licences and links. */
const EXEMPT =
  /^(@|#|(eslint|biome|prettier|tslint|stylelint|pylint|pyright|mypy|ruff|rubocop|shellcheck|istanbul|[cv]8|noqa|nolint|pragma|(end)?region|fmt|go|type|jshint|global|given|when|then|arrange|act|assert)\b)|\b(TODO|FIXME|HACK|XXX|SAFETY|SPDX|Copyright)\b|https?:\/\//i;
const GIVES_REASON =
  /\b(because|since|so|otherwise|unless|until|avoids?|prevents?|in case|workaround|must|cannot|due to)\b/i;
const CHANGED =
  "added|removed|deleted|changed|updated|modified|fixed|replaced|renamed|moved|refactored|switched|simplified|converted|extracted";
const NARRATION = [
  // "Added a null check", but not "Removed nodes are freed later" or "Fixed size".
  new RegExp(
    `^(?:${CHANGED})(?::| (?:the|an?|this|to|from|for|new|old|unused|missing|support|it|bug|typo|per)\\b)`,
    "i",
  ),
  /^(?:added|removed|changed|updated|replaced|renamed|refactored|switched|simplified)\b(?!.*\b(?:is|are|will|can|may|should|have|has|in|by|at|when|if)\b)/i,
  /^(?:NEW|ADDED|CHANGED|UPDATED|FIXED|MODIFIED|REMOVED)(?::|$| -)|^(?:New|Fix|Fixed):/,
  new RegExp(`\\bI(?:'ve| have)? (?:${CHANGED})\\b`, "i"),
  /^(?:(?:this|it|we) )?now (?:uses|returns|handles|supports|accepts|takes|calls|includes|checks|using)\b/i,
  /^(?:was|previously|formerly|before):|^(?:previously|formerly),? (?:this|it|we|was)\b/i,
  /\b(?:as|per) (?:you |the user |user )?request(?:ed)?\.?$|^as requested\b|\bper (?:your|the user's) request/i,
  /^\.{3}.*\b(?:existing|rest of|unchanged)\b|^(?:rest of|existing) (?:the )?\w+ (?:remains |stays |is )?(?:unchanged|the same)/i,
];
const MAX_RESTATING_WORDS = 8;
const FILLER = new Set(
  "a an the this that to of for from in into on with and by it its is are we our all each every over through as".split(
    " ",
  ),
);
/** What the syntax of a line says without naming it. */
const IMPLIED: [code: RegExp, words: string][] = [
  [/\+\+|\+=|\+ 1\b/, "increment increase add one"],
  [/--|-=|- 1\b/, "decrement decrease subtract one"],
  [/[^=!<>]=[^=>]/, "set assign initialize define declare create store get variable value"],
  [/^(for|while)\b|\.forEach\(/, "loop iterate"],
  [/^(else )?if\b/, "check whether"],
  [/\w\(/, "call invoke function method"],
  [/^return\b/, "result value"],
  [/^(import|from)\b|require\(/, "import module"],
  [/\bnew /, "create instance"],
  [/\.(push|append)\(/, "add list array"],
  [/console\.|print/, "log print"],
];

function wordsOf(text: string): string[] {
  return (text.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{Lo}+|\d+/gu) ?? []).map((word) => word.toLowerCase());
}

/** Every word of it is in the code or implied by its syntax, so a reader learns nothing from it. */
function restates({ text, code }: Comment): boolean {
  // Code that is commented out, and the heading of a group, are something else.
  if (/[=;{}()[\]<>|]|--/.test(text) || /^(\/[/*]|#|--)/.test(code)) return false;
  const words = wordsOf(text.replace(/'s\b/g, "")).filter((word) => !FILLER.has(word));
  if (words.length < 2 || words.length > MAX_RESTATING_WORDS || !text.includes(" ")) return false;
  const named = new Set(wordsOf(code).map(stemmer));
  const implied = new Set(
    IMPLIED.flatMap(([pattern, names]) => (pattern.test(code) ? names.split(" ").map(stemmer) : [])),
  );
  const stems = words.map(stemmer);
  return (
    stems.some((stem) => named.has(stem)) && stems.every((stem) => named.has(stem) || implied.has(stem) || stem === "1")
  );
}

/** A line comment above a declaration is how Go and others write its documentation. */
const DECLARATION = /^(func|type|package) /;

export function faultOf(comment: Comment): Fault | undefined {
  const { text, code } = comment;
  if (EXEMPT.test(text) || GIVES_REASON.test(text)) return undefined;
  if (NARRATION.some((pattern) => pattern.test(text))) return "narrates the change";
  return !DECLARATION.test(code) && restates(comment) ? "restates the code" : undefined;
}
