// Tells what a person says in a prompt from what they quote or paste. In doubt, text counts as pasted.
import { withoutFences } from "./markdown.js";

export interface Sentence {
  text: string;
  question: boolean;
  /** It stands at the start or the end of a prompt that is mostly pasted text, so it may be part of that. */
  besidePaste: boolean;
}

/** People rarely type more than this. Of a longer prompt, only the first and the last paragraph are read. */
const TYPED = { chars: 1200, lines: 14 };
/** Of a prompt longer than this, only the first line is read. */
const MAX_PROMPT_CHARS = 20_000;

const ELEMENT = /<([a-z][\w-]{1,40})(?:\s[^<>]{0,200})?>[\s\S]{0,20000}?<\/\1>/gi;
const TRIPLE_QUOTES = /"""[\s\S]*?(?:"""|$)|\/\*[\s]+[\s\S]*?(?:\*\/|$)/g;
/** Quoted, indented, a comment, a table's row, a diff, a shell prompt or a log. */
const FOREIGN_LINE = /^(?: {4}|\t|\s*(?:[>|#$+]|\/\/|\[|\d{2,4}[-:/]\d\d))/;
/** The lines that give a document, a mail, a transcript or a trace away. */
const DOCUMENT =
  /^(?:#{1,6} \S|[-=]{3,}\s*$|diff --git|@@ |Traceback |\s+at \S+.*:\d+|(?:description|from|subject|user|assistant)(?::|\s*$))/im;
const QUOTED =
  /`[^`\n]*`|"[^"]*"|“[^”]*”|«[^»]*»|「[^」]*」|『[^』]*』|‘[^’]*’(?!\p{L})|(?<![\p{L}\d])'[^']*'(?!\p{L})/gu;
const SENTENCE = /(?:[^.!?。！？\n]|[.!?](?![.!?]*(?:\s|$))|(?<=\b(?:e\.g|i\.e|vs|p\. ?ej))\.)+[.!?。！？]*/gi;
const BULLET = /^\s*(?:[-*•]|\d+[.)、])\s+/gm;

/** What follows the colon is the person's own list. */
const OWN_LEAD =
  /^(?:(?:please|also|and|ok|okay),? )*(?:remember(?: this| that| these| the following)?|from now on|going forward|in all (?:of )?my \w+|recuerda(?: esto)?|a partir de ahora|de ahora en adelante|en todos mis \w+|请?记住|从现在(?:开始|起)|以后|今后)\s*[:：]$/i;
/** A sentence that starts so goes on in the person's own words, as in "always use this format: …". */
const OWN_ORDER = /^\s*(?:please )?(?:remember|from now on|always|never|recuerda|siempre|nunca|请?记住|以后)/i;
/** What follows is somebody else's text, or text to work on. */
const INTRODUCES =
  /\b(?:says?|said|wrote|writes|reads|states?|prints?|printed|replied|told \w+|quote|translate|summari[sz]e|proofread|rewrite|rephrase|review|explain|paste[d]?|here(?:['’]s| is| are)|following|text|message|error|output|comment|readme|docs?|example|dice|dijo|escribió|traduce|resume|revisa|texto|mensaje|siguiente)\b[^:.\n]{0,60}:\s|(?:说|写道|写着|写的|翻译|总结|润色|如下|以下|下面|这段|报错|提示)[^：:。\n]{0,20}[:：]/i;
const POINTS_BELOW =
  /^(?:(?:please|can you|could you) )?(?:translate|summari[sz]e|proofread|rewrite|rephrase|traduce|resume)\b|\b(?:text|notes?|rules|message|list) below\b|\bthe following\b|^(?:请|帮我)*(?:翻译|总结|润色)/i;
const ASKS = /[?？][.!]*$|¿|[吗呢么嘛][。！]?$/;

/** `text` with quotations and code spans blanked, at the same length, so that nothing inside them is matched. */
export const withoutQuotations = (text: string): string => text.replace(QUOTED, (span) => "\uFFFC".repeat(span.length));

/** Ends `text` where it starts to present other text, and gives each item of the person's own list its lead. */
function upToPaste(text: string): string {
  const kept: string[] = [];
  const masked = withoutQuotations(text).split("\n");
  let [at, lead] = [0, ""];
  for (const mask of masked) {
    const line = text.slice(at, at + mask.length);
    at += mask.length + 1;
    if (OWN_LEAD.test(line.trim())) {
      lead = `${line.trim()} `;
      continue;
    }
    const intro = INTRODUCES.exec(mask);
    if (intro) {
      const before =
        mask
          .slice(0, intro.index)
          .split(/[.!?]\s|[。！？]/)
          .at(-1) ?? "";
      return [...kept, OWN_ORDER.test(before) ? line : line.slice(0, intro.index + intro[0].length)].join("\n");
    }
    kept.push(line.trim() && lead + line.replace(BULLET, ""));
    if (/[:：]\s*$/.test(mask) || POINTS_BELOW.test(mask)) break;
    if (line.trim() && line.search(BULLET) < 0) lead = "";
  }
  return kept.join("\n");
}

function sentencesOf(text: string, besidePaste: boolean): Sentence[] {
  return [...withoutQuotations(text).matchAll(SENTENCE)].flatMap(({ 0: mask, index }) => {
    const sentence = text.slice(index, index + mask.length).trim();
    return sentence ? { text: sentence, question: ASKS.test(mask.trim()), besidePaste } : [];
  });
}

/** The sentences that the person wrote themselves, in order. */
export function ownSentences(prompt: string): Sentence[] {
  if (prompt.length > MAX_PROMPT_CHARS) {
    const firstLine = prompt.slice(0, TYPED.chars).match(/^.*(?=\r?\n)/)?.[0] ?? "";
    return ownSentences(firstLine).map((sentence) => ({ ...sentence, besidePaste: true }));
  }
  // A block that is set apart is the whole of what a colon before it announced.
  const prose = withoutFences(prompt.replace(/\r\n?/g, "\n").replace(/[:：](?=\s*\n\s*(?:```|~~~|>))/g, "."))
    .replace(TRIPLE_QUOTES, "\n")
    .replace(ELEMENT, "\n");
  const lines = prose.split("\n").filter((line) => !FOREIGN_LINE.test(line));
  const pasted = prose.length > TYPED.chars || lines.filter(Boolean).length > TYPED.lines || DOCUMENT.test(prose);
  if (!pasted) return sentencesOf(upToPaste(lines.join("\n")), false);
  if (/^\s*#/.test(prose)) return [];
  const [first = "", ...rest] = lines
    .join("\n")
    .trim()
    .split(/\n\s*\n/);
  const edges = [first.split("\n")[0] ?? "", rest.at(-1) ?? ""].filter((edge) => edge.length <= TYPED.chars);
  return sentencesOf(upToPaste(edges.join("\n")), true);
}
