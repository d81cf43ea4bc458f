import { keywords, proseOf, withoutQuotations } from "../../text/keywords.js";

const KEYWORD = new RegExp(keywords(["ulw", "ultrawork"]), "giu");
/** How much of a sentence is read on each side of the keyword. */
const NEAR_CHARS = 200;
const SENTENCE_END = /[.!?;](?=\s|$)|[\n。！？]/;

const FILLER =
  "(?:please|ever|use|using|need|needed|want|enter|start|run|do|go|switch|turn|enable|activate|trigger|this|it|that|you|me|in|into|on|to|for|with|the|any|more|of|under)";
const REFUSED_BEFORE = new RegExp(
  String.raw`(?:\b(?:no|not|never|without|avoid|skip|stop|disable|cancel|exit|leave|quit|off|dont|instead of|rather than|sin|sans|ohne|kein|pas d'|no uses)|n't|без|не используй)(?: ${FILLER})* ?$|(?:不要|不用|别|无需)\p{sc=Han}{0,3} ?$`,
  "u",
);
const NAMED_BEFORE =
  /\b(?:what's|whats|is|was|does|did|about|explain|describe|document|define|word|keyword|term|called|named|says?|said|typed?|typing|wrote|mentions?|(?:should|do|can) (?:i|we) use|(?:how|when) to use)(?: the)? $/;
/** It is what the sentence is about: an opinion of it, a question on its use, or a word to find or change. */
const TOPIC_BEFORE = new RegExp(
  String.raw`\bi (?:(?!would)\S+ )?(?:hate|(?:dis)?like|love|tried|used) $|^(?:how|when|why) (?:do|can|should|would|did|to)(?: (?:i|we|${FILLER}))* $|^(?:please )?(?:rename|remove|delete|replace|find|grep(?: for)?|(?:search|look) for)(?: the)? $`,
);
const NAMED_AFTER =
  /^(?: mode)? (?:off|(?:is|was|does|did|has)(?:n'?t)?|broke|made|took|went|ran|kept|crashed|started|stopped|means?|keyword|seems|keeps|should not|shouldn't|nicht)\b|^ ?(?:是什么|是啥|とは|って|[はを]使わ|なし|[가이] 뭐)/;
/** A question inside another sentence: "explain how ultrawork works", "I wonder whether ulw helps". */
const ASKED_BEFORE = /\b(?:how|what|why|whether|(?:know|wonder|wondering|check|see|me) (?:if|when))(?: the)? $/;
/** "Can you fix it with ulw?" has a question mark and is still a request. */
const POLITE_REQUEST = /^(?:please )?(?:can|could|would|will) you (?!(?:please )?(?:explain|tell|describe|say|show))/;
const OPENS_QUESTION = /^(?:what|how|when|why|which|who|is|are|does|should)\b/;

function isRequest(before: string, after: string, asks: boolean): boolean {
  if ([REFUSED_BEFORE, NAMED_BEFORE, TOPIC_BEFORE].some((each) => each.test(before)) || NAMED_AFTER.test(after))
    return false;
  // With nothing after it, it closes an order: "find out why ulw".
  if (ASKED_BEFORE.test(before) && /^ \p{L}/u.test(after)) return false;
  // At the head of a sentence it is an order, also when the task that follows is a question.
  if (!/\p{L}/u.test(before)) return !asks || /\p{L}/u.test(after.replace(/^ mode/, ""));
  return asks ? POLITE_REQUEST.test(before) : !(OPENS_QUESTION.test(before) && /\p{L}/u.test(after));
}

/** Whether a prompt asks for ultrawork, rather than refusing it, asking about it or quoting it. */
export function asksForUltrawork(prompt: string): boolean {
  const prose = withoutQuotations(proseOf(prompt)).toLowerCase().replaceAll("’", "'");
  const plain = (text = ""): string => text.replace(/[\s*]+/g, " ");
  return [...prose.matchAll(KEYWORD)].some(({ 0: word, index }) => {
    const before = prose.slice(Math.max(0, index - NEAR_CHARS), index).split(SENTENCE_END);
    const rest = prose.slice(index + word.length, index + word.length + NEAR_CHARS);
    const end = SENTENCE_END.exec(rest);
    return isRequest(plain(before.at(-1)).trimStart(), plain(rest.slice(0, end?.index)), /[?？]/.test(end?.[0] ?? ""));
  });
}
