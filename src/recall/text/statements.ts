// Tells what a user stated ("We use PostgreSQL for billing") from what they asked for ("Add a billing page"). A
// statement holds after its session has ended. A request does not, and would read as a new order. The cues are English;
// in other languages every short prompt that is no question counts as a statement.
import { languageOf } from "./stop-words.js";
import { plainForm, sentencesOf } from "./terms.js";

/** A longer prompt describes a task, so only its sentences that are marked as lasting count. */
const SHORT_PROMPT = 500;
const MAX_CHARACTERS = 8000;
const MAX_SENTENCE = 400;

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|")})`;

const LEAD_IN =
  /^(?:\W*(?:ok(?:ay)?|now|then|also|and|but|so|please|just|first|next|actually|yes|no|hey|thanks)\b)*\W*/i;
const LASTING =
  /^(?:remember|(?:make a |take (?:a )?)?note(?! that (?:this|these|it)\b)|so you know|for your information|don't forget|fyi|btw|by the way|heads up|correction|decision|important|always|never)\b|\b(?:from now on|going forward|for (?:the record|future reference)|(?:keep|bear) in mind|we(?:'ve| have)? (?:decided|agreed|chose|picked|went with|settled|always|never)|i(?:'ve| have)? (?:decided|prefer)|our (?:convention|policy|rule|standard))\b/i;
const RULE =
  /^(?:use|prefer|avoid|don't|do not|stick (?:to|with)|(?:let's |we'll )?go with|let's (?:use|keep|stick|standardi[sz]e|adopt)|i want (?:all|every))\b/i;
const ORDER = new RegExp(
  `^${anyOf(`add adjust amend analy[sz]e answer apply be build bump can change check clean commit continue convert copy
    could create debug delete deploy describe disable do document drop edit enable ensure explain extract figure find
    finish fix generate get give go handle help implement improve install investigate keep let let's list look make merge
    migrate move open optimi[sz]e print push put read rebase refactor remove rename replace reply respond revert review
    rewrite run search see send set show split start stop summari[sz]e switch take tell test try turn undo update upgrade
    verify would write how what what's when where which who why is are does did should`)}\\s(?!(?:is|are|was|has|must)\\b)`,
  "i",
);
/** It starts like an order, with a word that is a noun here: "Deploy keys expire after a year." */
const NOUN_FIRST = new RegExp(
  `^${anyOf("build change commit debug deploy document install merge push read review search test update upgrade write")}` +
    `(?: (?!${anyOf("the an? it this that these those all my our if whether why how what which where and to for")} )[\\w-]+){1,2}` +
    ` ${anyOf("is are was were has have must runs lives? go goes expires? needs? requires? belongs? happens? takes?")} `,
  "i",
);
const isOrder = (words: string): boolean => ORDER.test(words) && !NOUN_FIRST.test(words);
/** An order that sets no task, as in "Our port is 9090. Reply OK." */
const NO_TASK = /^(?:answer|be|do not|keep|let's (?:use|keep|stick|go|standardi[sz]e|adopt)|go with|reply|respond)\b/i;
const ENDS_AS_QUESTION = /[?？؟]\W*$/;
/** "Can you…?" and "Would you…?" are not among these, since they give an order. */
const INQUIRY = /^(?:how|what|when|where|which|who|is|are|do|does|did|should)\b/i;
const INQUIRY_WITHOUT_MARK = /^(?:which|who|what(?:'s| is| are)|where(?:'s| is| are)|how (?:many|much|long|often))\b/i;
/** The question asks for help with what the prompt describes: "It returns an empty list. How do I fix that?" */
const SEEKS_HELP = /\b(?:it|this|that|these|those|they|them|here|fix|wrong|happen\w*|caus\w+|going on|missing)\b/i;
/** It only asks for information, so what stands beside it is no part of a task. */
const inquires = (words: string): boolean =>
  (ENDS_AS_QUESTION.test(words) ? INQUIRY : INQUIRY_WITHOUT_MARK).test(words) && !SEEKS_HELP.test(words);
const setsTask = (words: string): boolean => isOrder(words) && !NO_TASK.test(words) && !inquires(words);
const OUR_WAY = /^(?:we|our|in this (?:project|repo\w*|codebase))\b/i;
const WISH =
  /(?<!(?:because|since|as|when|if) )\b(?:i|we)(?: (?:need|want|would like)|'d like)\b|\b(?:can|could|would|will) you\b|\byou are\b|\bplease\b/i;
const PASSING = /\b(?:(?:just )?this (?:once|time)|for now|right now|at the moment|yet|today)\b/i;
const COMPLAINT =
  /\b(?:broken|fail(?:s|ed|ing)|crash(?:es|ed|ing)|throws|hangs|times out|wrong|still|a bug|an error|(?:not|n't) work\w*|i(?:'m| am)? (?:get|got|see)\w*)\b|(?:Error|Exception):/i;
/** A verb that makes a sentence of the words, as "Dark mode for the settings page" has none. */
const VERB = new RegExp(
  `\\b${anyOf(`is are was were has have had must should shall will can cannot only we our my i uses? lives? runs? go goes
    needs? requires? expires? belongs? owns means listens? stays? comes? happens? takes starts ends holds keeps stores
    expects returns supports allows depends rotates? gets sits points`)}\\b|\\w(?:'s|n't|ed) |\\w{3}s (?:the|an?|at|on|every|all)\\b`,
  "i",
);

/** It tells the agent how to reply, which is nothing to keep. */
const ON_THE_REPLY = /^(?:acknowledge|answer|be|confirm|keep (?:it|this|your)|no need|reply|respond|say)\b/i;
const ACKNOWLEDGES =
  /^\W*(?:(?:ok(?:ay)?|thanks|sure)\W+)?(?:noted|got it|understood|acknowledged|good to know|(?:ok(?:ay)?|will do)\W*$|i(?:['’]ll| will) (?:remember|keep (?:that|this|it) in mind))/i;

/** The agent only took note. Unless it also acted, it understood the prompt as a statement. */
export const acknowledges = (reply: string): boolean => reply.length <= MAX_SENTENCE && ACKNOWLEDGES.test(reply);

function isEnglish(text: string): boolean {
  return languageOf(plainForm(text).match(/[\p{L}\p{N}]+/gu) ?? [], text).english;
}

/**
 * The sentences of a user's prompt that state a fact, a decision or a rule. If the agent only `noted` the prompt, that is
 * whatever in it asks for nothing.
 */
export function statementsIn(prompt: string, noted = false): string[] {
  const text = prompt.slice(0, MAX_CHARACTERS).replace(/```[\s\S]*?(?:```|$)/g, "\n");
  const short = noted || prompt.length <= SHORT_PROMPT;
  const sentences = sentencesOf(text).map((sentence) => sentence.trim());
  const opening = (sentence: string): string => sentence.replaceAll("’", "'").replace(LEAD_IN, "");
  // Beside an order, "Don't touch the parser" and "It returns an empty list" are part of that order.
  const orders = short && sentences.map(opening).some(setsTask);
  return sentences.filter((sentence) => {
    if (sentence.length < 8 || sentence.length > MAX_SENTENCE || /[?？؟]\W*$|^\//.test(sentence)) return false;
    const words = opening(sentence);
    if (PASSING.test(words)) return false;
    if (LASTING.test(words)) return true;
    if (!short || inquires(words)) return false;
    if (RULE.test(words)) return !orders;
    if (noted && !orders) return !ON_THE_REPLY.test(words) && !WISH.test(words);
    if (isOrder(words) || WISH.test(words) || COMPLAINT.test(words)) return false;
    if (orders) return OUR_WAY.test(words);
    return VERB.test(words) || !isEnglish(sentence);
  });
}
