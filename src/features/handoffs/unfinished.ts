// Whether an agent's reply says that work is left, in English, Spanish or Chinese.

const any = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"), "i");

const MAX_CHARACTERS = 16_000;
const DOING =
  "done|implemented|finished|complete[d]?|started|migrated|ported|converted|wired|written|fixed|resolved|updated|addressed|handled|working|applied|added|connected|hooked up";

const LEFT = any(
  // "Routes remain", but not "the API remains unchanged".
  String.raw`\bremains?(?=\s*(?:[.;:,!()—–]|- |$)| (?:to (?:be|do)|and\b|but\b|because|for (?:later|next|tomorrow)|open|undone|unfinished|unresolved|unfixed|outstanding|pending|broken|failing))`,
  String.raw`\bwhat(?:'s| is)? (?:still )?(?:remains|left|remaining|missing)\b`,
  String.raw`\b(?:is|are|still|\w's) (?:still )?(?:left|remaining|outstanding|pending|missing|to go|next)\s*(?:[.;:,!—–]|$)`,
  String.raw`\b(?:left|yet|still) to (?:do|be|go|port|migrate|write|fix|implement|convert|finish|add|update)\b`,
  String.raw`\b(?:[1-9]\d*|two|three|four|five|six|few) (?:\w+ ){0,2}(?:left|to go|remaining)\s*(?:[.;:,!)—–]|$)`,
  String.raw`^(?:the )?(?:still )?(?:remaining|outstanding|unfinished|pending|left|to[- ]?dos?|not done|still open|blocked|blockers?|next up|up next)(?: (?:work|tasks?|items?|steps?|issues?))?\s*(?::|$)`,
  String.raw`\b(?:remaining|outstanding) (?:work|tasks?|steps?|items?|pieces?) (?:is|are)\b|^next(?: step)?(?::| is\b)|^\[ \] `,
  String.raw`\bstill (?:needs?|ha(?:ve|s) to|must|requires? (?:work|porting|fixing))\b`,
  // Not "the tests that were still failing now pass".
  String.raw`\b(?!(?<=(?:was|were) ).*\bnow\b)still (?:fail(?:s|ing)?|broken|red|deadlock\w*|hang(?:s|ing)?|crash\w*|times? out|timing out|(?:doesn't|does not|don't|do not|won't) (?:work|pass|compile|build))\b`,
  String.raw`(?:\bnot|n't) (?:yet |been |fully )*(?:${DOING})(?: \w+)? yet\b|(?<!\bhad ?)(?:\bnot|n't) yet (?:been )?(?:${DOING})\b`,
  String.raw`(?:\bnot|n't) (?:done|finished|started)\s*(?:[.;:,!—–]|$)|\b(?:is|are) (?:still )?(?:unfinished|a work in progress|in progress\W*$)`,
  String.raw`\b(?:i|we)(?: have not| haven't|'ve not| did not| didn't) (?:.{0,80}\byet\b|(?:yet|started|finished|finish|get to|got(?:ten)? to|get around)\b)`,
  String.raw`\b(?:i|we) (?:couldn't|could not|can't|cannot|was(?:n't| not) able to|was unable to|am unable to) (?:finish|complete|fix|resolve|get|figure|make|continue|proceed|work out)\b`,
  String.raw`\b(?:i'm|i am|we're|we are) (?:stuck|blocked|stopping)\b|\bran out of (?:time|context|budget|tokens)\b|^(?:i )?(?:stopp(?:ed|ing)|paus(?:ed|ing)) (?:here|at|before|after)\b`,
  String.raw`\b(?:half|part)[- ]?(?:way )?(?:done|finished|through)\b|\b(?:partially|partly) (?:${DOING})\b|^blocked (?:on|by)\b`,
  String.raw`\b(?:is|are|it's) (?:still )?(?:incomplete|unresolved)\b|^(?:wip|work in progress)\b|\bmore work (?:is needed|remains)\b`,
  String.raw`\b(?:the (?:other|remaining) \w+|the rest|the others)(?: \w+)? (?:(?:is|are) (?:still )?(?:untouched|not)|needs? (?:the same|to be|\w+ing))\b`,
  String.raw`^that (?:just |only )?leaves (?:the|only|just)\b(?!.* (?:unchanged|untouched|intact|alone|as|in)\b)|^remaining \w+ includes?\b|\b\d+ (?:\w+ ){1,2}remaining in\b`,
  String.raw`\b(?:i|we) still have .{1,60} to (?:do|port|migrate|write|fix|finish)\b|\bonly got (?:as far as|to|through)\b|^next steps: (?!.*\b(?:you|your|optional\w*|consider|none)\b)\S`,
  String.raw`\b(?:i|we)(?: have not| haven't) (?:written|implemented|migrated|ported|done)\b|\bha(?:ve|s)(?: not|n't) been (?:implemented|migrated|ported|written|started|done)\b`,
  String.raw`\b(?:i|we)(?:'ll| will) (?:do|port|tackle|handle|finish|migrate|get to) .{1,60}\b(?:next|later|tomorrow|after \w+)\b`,
  String.raw`\b(?:shall i|should i|want me to|like me to) (?:continue|go on|keep going|carry on)\b|^(?:next|tomorrow),? (?:i|we)(?:'ll| will| need to)\b`,
  String.raw`(?:^|[;,] |\b(?:pero|aún|todavía|solo) )(?:faltan?|quedan?) (?!list|resuelt|corregid|igual)|\b(?:quedan?|siguen?|están?) pendientes?\b|^pendientes?:|\bpor hacer\b`,
  String.raw`\b(?:aún|todavía) no (?:he|hemos|está|están|funciona)|\bsiguen? fallando\b|\bsin terminar\b|\bno (?:pude|he podido) (?:terminar|arreglar|resolver)\b`,
  "还剩|剩余(?:工作|任务)|尚未|还没|还有[^，。]{1,12}(?:没|未|失败)|未完成|待完成|待办|还需要|仍需|仍然?(?:失败|报错)",
);

/** The sentence denies that anything is left, or tells of how things were or might be. */
const NOT_MEANT = any(
  String.raw`\b(?:nothing|none|no (?:\S+ ){0,3}?)(?: else| more)? ?(?:is |are )?(?:remains?|left|remaining|outstanding|pending|still)\b`,
  String.raw`\b(?:remaining|left|to[- ]?dos?|blockers?|pending)(?: \w+)?: *(?:none|nothing)\b`,
  String.raw`^(?:if|when|before|previously|without)\b|\b(?:pre-?existing|unrelated|as expected|as intended|correctly|so that)\b`,
  String.raw`\b(?:you|callers?|users?|clients?)(?:'ll| will| may| might)? still (?:need|have)\b`,
  String.raw`\bno (?:queda|falta)\b|没有(?:剩余|未完成|待办)`,
);

const ALL_DONE = any(
  String.raw`\b(?:all|everything)(?: \w+){0,3} (?:done|finished|complete[d]?)\b|\bnothing (?:else )?(?:remains|is left|left)\b`,
  String.raw`\b(?:already|is now|are now) (?:done|finished|complete)\b|\btodo (?:está )?(?:listo|hecho|terminado)\b|全部完成|都已?完成`,
);

function sentencesOf(reply: string): string[] {
  return reply
    .slice(-MAX_CHARACTERS)
    .replace(/```[\s\S]*?(?:```|$)/g, "\n")
    .replace(/`[^`\n]*`|"[^"\n]*"/g, (quoted) => quoted.slice(1, -1).replace(/[^\p{L}\p{N}]+/gu, "_"))
    .replaceAll("’", "'")
    .split(/\n|(?<=[.!?])\s+|(?<=[。！？])/)
    .map((line) => line.replace(/^[\s#>*•-]*(?:\d+[.)] )?|\*\*/g, "").trim());
}

/** The sentences of `reply` that say that work is left. None, if it does not say so. */
export const whatIsLeft = (reply: string): string[] =>
  sentencesOf(reply).filter((sentence) => LEFT.test(sentence) && !NOT_MEANT.test(sentence));

/** The reply says in so many words that the whole task is done. */
export const saysAllDone = (reply: string): boolean => ALL_DONE.test(reply.slice(-MAX_CHARACTERS));
