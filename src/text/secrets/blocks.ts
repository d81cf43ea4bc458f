// Secrets that span lines: what the user marked as private, and private keys.
import type { Span } from "./values.js";

/** Attributes have values, which tells the tag from a placeholder such as `<private key file>`. */
const PRIVATE_TAG = /<\s{0,8}(\/?)\s{0,8}private(?:\s{1,8}[\w-]{1,40}=[^<>]{0,200}|\s{0,8})>/gi;

/** Whether an opening tag that nothing closes is talked about, or is a type's argument, rather than used. */
function isMention(text: string, { 0: tag, index }: RegExpExecArray): boolean {
  const before = text.slice(Math.max(0, index - 24), index);
  const after = text.slice(index + tag.length, index + tag.length + 24);
  return (
    (/\w$|::$/.test(before) && tag.includes("Private")) ||
    (/[`"'“]$/.test(before) && /^[`"'”]/.test(after)) ||
    /^ (?:tags?|elements?|markers?|blocks?|spans?|sections?)\b/i.test(after) ||
    (/\b(?:does|how|why|when|that|if|an?|the|about) $/i.test(before) &&
      /^ (?:do|does|is|works?|hides?|means?|should|will|can)\b/.test(after)) ||
    (/\b(?:the|an?|unclosed|tag|in|with|of) $/i.test(before) && /^(?:[.,;?)]|\s*$)/.test(after))
  );
}

/** Tags may nest. An unclosed one hides the rest, and a stray closing one is only text. */
export function privateSpans(text: string): Span[] {
  const spans: Span[] = [];
  const open: RegExpExecArray[] = [];
  for (const tag of text.matchAll(PRIVATE_TAG)) {
    if (tag[1] !== "/") open.push(tag);
    else if (open.length > 0) spans.push([(open.pop() as RegExpExecArray).index, tag.index + tag[0].length]);
  }
  const unclosed = open.find((tag) => !isMention(text, tag));
  return unclosed ? [...spans, [unclosed.index, text.length]] : spans;
}

const KEY_HEADER = /-{4,5} ?BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d{1,3}/g;
/** Between two lines of a key: in a file, a string literal, a quotation, a diff or a numbered listing. */
const BREAK = String.raw`(?:\\{1,2}[nr]|\d{1,6}[→\t]|[\s"',>#+-]){0,80}`;
const KEY_LINE = new RegExp(
  String.raw`${BREAK}(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,200}|([A-Za-z\d+/]{16,}={0,2}))`,
  "y",
);
const KEY_END = /^[^-]{0,200}?-{4,6} ?END [A-Z\d ]{0,40}-{4,5}/;
const LAST_LINE = /^(?:\r?\n|\\n)[A-Za-z\d+/]{1,15}={0,2}(?=\r?\n|$)/;

/** A header line counts only with a key's body after it, and a key that was cut off ends where its body does. */
export function keyBlocks(text: string): Span[] {
  const spans: Span[] = [];
  KEY_HEADER.lastIndex = 0;
  for (let header = KEY_HEADER.exec(text); header; header = KEY_HEADER.exec(text)) {
    let end = KEY_HEADER.lastIndex;
    let hasBody = false;
    KEY_LINE.lastIndex = end;
    for (let line = KEY_LINE.exec(text); line; line = KEY_LINE.exec(text)) {
      end = KEY_LINE.lastIndex;
      hasBody ||= line[1] !== undefined;
    }
    const rest = text.slice(end, end + 260);
    const ending = KEY_END.exec(rest)?.[0];
    if (hasBody || /^(?:\s|\\n)+[A-Za-z\d+/=]{4,}(?:\s|\\n)+-/.test(ending ?? "")) {
      end += (ending ?? LAST_LINE.exec(rest)?.[0] ?? "").length;
      spans.push([header.index, end]);
    }
    KEY_HEADER.lastIndex = end;
  }
  return spans;
}
