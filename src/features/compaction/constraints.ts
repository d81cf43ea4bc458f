import { clipBytes } from "../../text/clip.js";
import { keywords } from "../../text/keywords.js";
import { withoutFences } from "../../text/markdown.js";

const MAX_SENTENCE_BYTES = 300;
/** Only this much of each end of a prompt is searched: the middle of a long one is pasted text, not a rule. */
const EDGE_CHARS = 10_000;

const RULE = keywords(
  [
    ...[
      "never",
      "always",
      "must(?:n['’]t)?",
      "(?<!\\bi )(?:do not|don['’]?t)",
      "should(?:n['’]t| not)",
      "avoid",
      "only",
    ],
    ...["without", "make sure", "ensure", "keep", "leave", "stick (?:to|with)", "prefer", "instead of", "rather than"],
    ...["no (?:new|more|changes?)", "not allowed", "forbidden", "off.limits", "constraints?", "important", "remember"],
    ...["^(?:please )?(?:use|no)", "nunca", "siempre", "sempre", "jamais", "toujours", "nie(?:mals)?", "immer"],
    ...["keine?", "никогда", "всегда", "нельзя"],
  ],
  ["不要", "必须", "禁止", "不能", "ないで", "必ず", "하지 마", "반드시", "금지"],
);

const sentences = new Intl.Segmenter("en", { granularity: "sentence" });

/** The sentences of a prompt that set a rule, verbatim. A list under such a sentence's colon is part of the rule. */
export function constraintsIn(prompt: string): string[] {
  const prose = withoutFences(prompt);
  const edges = prose.length > 2 * EDGE_CHARS ? `${prose.slice(0, EDGE_CHARS)}\n${prose.slice(-EDGE_CHARS)}` : prose;
  const found: string[] = [];
  let lead: string | undefined;
  for (const line of edges.split("\n").filter((candidate) => candidate.trim() !== "")) {
    const item = /^\s*(?:[-*•]|\d+[.)])\s+(.*)/.exec(line)?.[1];
    if (item !== undefined && lead) {
      found.push(`${lead} ${item}`);
      continue;
    }
    const rules = [...sentences.segment(item ?? line)].map(({ segment }) => segment.trim()).filter((s) => RULE.test(s));
    lead = rules.at(-1)?.endsWith(":") ? rules.pop() : undefined;
    found.push(...rules);
  }
  return found.map((sentence) => clipBytes(sentence, MAX_SENTENCE_BYTES));
}
