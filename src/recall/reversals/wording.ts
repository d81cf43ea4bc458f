// Finds the sentences in which a person gives up one choice for another, and tells which earlier texts they overturn.
import { ownSentences, withoutQuotations } from "../../text/own-words.js";
import { sharedBy, subjectOf } from "../episodes/subject.js";

export interface Reversal {
  sentence: string;
  /** What is given up. Where the sentence does not say, the thing that changes: "switch the queue to SQS". */
  dropped: string;
  chosen?: string;
  /** What it is limited to: "for the job queue". */
  area?: string;
}

const MAX_SENTENCE_CHARS = 300;
const MAX_NAME_TERMS = 4;

const X = "(?<dropped>[^,;:，；—–]{1,60}?)";
const Y = "(?<chosen>[^,;:，；—–]{1,60}?)";
const END = String.raw`(?=\s*(?:[,;:，；—–(]| - |[.!。！]*$)| (?:instead|now|anymore|any more|after all|because|since|from now on|going forward|porque|en su lugar)\b)`;
const LEAD = String.raw`(?:^|[,;:，；：—–]\s*| - )(?:(?:ok(?:ay)?|so|actually|no|please|and|but|now|from now on|let['’]?s|i think|we(?:['’](?:re|ve|ll)| are| have| will| should)?|(?:decided|going|want|need) to|mejor|vale|ya|vamos a|hemos)[, ]+)*`;
const DROP =
  "(?:scrap(?:ping|ped)?|ditch(?:ing|ed)?|abandon(?:ing|ed)?|stop(?:ped)? using|no longer us(?:e|ing)|decided against|mov(?:e|ing|ed) (?:off|away from)|descarta(?:mos|r)?|abandona(?:mos|r)?|deja(?:mos|r)? de usar|no usamos(?= ))";
/** These also give everyday orders, such as "drop the users table", so they count only with what comes in its place. */
const LEAVE =
  "(?:drop(?:ping|ped)?|forget(?: about)?|no more|get rid of|(?:don['’]?t|do not) use|olvida|olv[ií]date de|quita|no uses)";
const TAKE =
  "(?:(?:go(?:ing)?|went) (?:with|for|back to)|us(?:e|ing)|(?:switch|mov)(?:e|ing|ed|d)? to|in favou?r of|usa(?:mos|remos|r)?|vamos con|pasamos a)";
const THEN = "(?:[,;:.—–]| -)? ?(?:(?:and|y|just|let['’]?s|we(?:['’](?:ll|re)| will| are)?|mejor|ahora) )*";
const SWITCH =
  "(?:switch(?:ing|ed)?|migrat(?:e|ing|ed)|(?<=we\\S* (?:are |have )?)mov(?:e|ing|ed)|cambia(?:mos|r)?|migra(?:mos|r)?|pasamos)";
/** A name and a verdict on it: "Redis is overkill". With an article it is rather a part of the work that needs a fix. */
const FAULTED = String.raw`(?!(?:the|this|that|these|those|an?|it|its|my|our|your|there)\b)(?<dropped>[\w.+#-]+(?: [\w.+#-]+)?) (?:(?:is|was|are|were|turned out(?: to be)?) (?:(?:way|just|far) )?(?:too|overkill|a (?:mistake|pain|bad))|(?:is|are|did)(?:n['’]?t| not) work(?:ing)? out)\b[^,;.—–]{0,40}?`;

const PATTERNS = [
  `${LEAD}(?:${DROP}|${LEAVE}) ${X}${THEN}(?<![\\w-])${TAKE} ${Y}${END}`,
  `${LEAD}(?:${SWITCH}|mov(?:e|ing|ed)) (?:(?<area>[^,;]{1,40}?) )?(?:from|de) ${X} (?:(?:back |over )?to|a) ${Y}${END}`,
  `${LEAD}(?:(?<area>the [^,;]{1,40}?) (?:should |will |now )+)?(?:${TAKE}|uses|switch to) ${Y},? (?:instead of|rather than|en (?:vez|lugar) de|(?<=, )(?:not|no)) ${X}${END}`,
  `^(?:change of plans?|new plan)[,:]? ${Y},? (?:instead of|rather than) ${X}${END}`,
  `${LEAD}${SWITCH} (?:back |over )?to (?!the )${Y} from ${X}${END}`,
  `${LEAD}(?:replac(?:e|ing|ed)|swap(?:ping|ped)?(?: out)?|reemplaza(?:mos)?|sustitu(?:ye|imos)|cambia(?:mos)?) ${X} (?:with|for|by|por|con) ${Y}${END}`,
  `${LEAD}${SWITCH} (?!(?:back )?to )${X} (?:back |over )?to ${Y}${END}`,
  `${LEAD}${TAKE} ${Y} for ${X} (?:instead|after all)[.!]*$`,
  `${LEAD}(?:${DROP} ${X}${END}|(?:don['’]?t|do not|not) us(?:e|ing) (?=.* any ?more)(?<unused>[^,;]{1,60}?) any ?more)`,
  // "Redis is too slow, use pipelining" keeps Redis, so "use" needs an "instead" or a final verdict.
  `${LEAD}${FAULTED}${THEN}(?:so )?${THEN}(?<![\\w-])(?<!\\bto )(?:(?!us)|(?=.* instead\\b)|(?<=(?:mistake|overkill| out)\\b.*))${TAKE} ${Y}${END}`,
  `(?:不再使?用|不要?使?用|别用|放弃|弃用|停用)\\s*${X}\\s*了?[，,；]\\s*(?:我们)?(?:改用|换用|换成|改成|改为|用)\\s*${Y}吧?${END}`,
  `(?:从|把)\\s*${X}\\s*(?:换成|替换[成为]|改用|迁移到|切换到)\\s*${Y}[了吧]?${END}`,
  `用\\s*${Y}\\s*(?:代替|替代|取代|[，,]?而不是)\\s*${X}${END}`,
  `(?:不再使?用|放弃|弃用|停用)\\s*${X}了?${END}`,
].map((source) => new RegExp(source, "iu"));

/** Nearly every prompt fails this test, which costs far less than reading it. */
const CUE =
  /scrap|ditch|abandon|stop|longer|mov|drop|forget|more|rid of|n['’]?t use|not|switch|migra|instead|rather|replac|swap|after all|against|too |overkill|mistake|a pain|a bad|work(?:ing)? out|descart|deja|no us|, no |olv[ií]d|quita|cambia|pasamos|vez de|lugar de|reempl|sustitu|用|放弃|换|迁移/i;
/** It holds for a while, for one place in the code, or only perhaps. */
const LIMITED =
  /\b(?:for now|this time|temporarily|here|(?:in|for) this (?!project|repo|codebase)\w+|if|maybe|might|could|whether|branch|por ahora|de momento|esta vez|si|quizás?)\b|\b(?:in|en) \S+\.[a-z]{1,4}\b|暂时|这次|如果|要不要/i;
/** An edit of some text or value, or data that is moved: the same words as a change of mind, and none. */
const CHORE =
  /\bin the (?:readme|docs?|comments?|changelog|title|heading|examples?)\b|\b(?:with|for) the \w+ one\b|\b(?:mov|migrat)e (?:\w+ ){0,2}(?:data|rows|records|files|keys|entries) from\b|\b(?:every|each) (?:night|day|hour|week|time)\b/i;
const AREA = / (?:for|in|as|para|en) (.+)$/i;
const CLAUSES =
  /[;；。\n]|[.,，:](?:\s|$)|，| but |(?= (?:not|never|instead of|rather than|over|en (?:vez|lugar) de) )|(?=而不是)/i;
const NEGATED =
  /\b(?:not|no|never|avoid\w*|without|instead of|rather than|over|nunca|sin|en (?:vez|lugar) de|replaces)\b|n['’]t\b|[不别]/i;

function reversalOf(sentence: string): Reversal | undefined {
  if (sentence.length > MAX_SENTENCE_CHARS) return undefined;
  const mask = withoutQuotations(sentence);
  if (LIMITED.test(mask) || CHORE.test(mask)) return undefined;
  for (const pattern of PATTERNS) {
    const match = pattern.exec(sentence);
    if (!match?.groups || mask[match.index] === "\uFFFC") continue;
    const { dropped = match.groups.unused ?? "", chosen = "" } = match.groups;
    const area = match.groups.area ?? AREA.exec(dropped)?.[1] ?? AREA.exec(chosen)?.[1];
    const [old, next] = [dropped, chosen].map((name) => name.replace(AREA, "").trim()) as [string, string];
    const { size } = subjectOf(old);
    if (size > 0 && size <= MAX_NAME_TERMS) return { sentence, dropped: old, chosen: next || undefined, area };
  }
  return undefined;
}

export function reversalsIn(prompt: string): Reversal[] {
  if (!CUE.test(prompt)) return [];
  const sentences = ownSentences(prompt).map(({ text, question, besidePaste }) =>
    question || besidePaste ? "" : text,
  );
  return sentences.flatMap((sentence, place) => {
    const alone = reversalOf(sentence);
    const next = sentences[place + 1];
    // "Scrap Redis. Go with pg-boss."
    const paired = sentence && next && !alone?.chosen ? reversalOf(`${sentence} ${next}`) : undefined;
    return (paired?.chosen && sentence.includes(paired.dropped) ? paired : alone) ?? [];
  });
}

/** Whether `text` names it other than to turn it down, as "pnpm, never npm" does npm. */
export function affirms(text: string, name: string): boolean {
  const terms = subjectOf(name);
  const names = (clause: string): boolean => sharedBy(terms, subjectOf(clause)) === terms.size;
  return terms.size > 0 && text.split(CLAUSES).some((clause) => !NEGATED.test(clause) && names(clause));
}

/** Whether an earlier `text` holds to what the reversal gives up. One that has the new choice too is up to date. */
export function overturns({ dropped, chosen, area }: Reversal, text: string): boolean {
  if (!affirms(text, dropped) || (chosen && affirms(text, chosen))) return false;
  const limit = subjectOf(area ?? "");
  return limit.size === 0 || sharedBy(limit, subjectOf(text)) > 0;
}
