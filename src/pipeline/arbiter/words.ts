// What a prompt or a reply says about going on. These read wording, so they err towards stopping: a missed automatic
// turn costs the user one prompt, and an unwanted one may do what they refused.
import { proseOf, withoutQuotations } from "../../text/keywords.js";
import { withoutCode } from "../../text/markdown.js";
import { parseCommand } from "../commands.js";

/** Only the two ends of a long text are read. What lies between is mostly pasted. */
const END_CHARS = 2000;

const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"), "iu");

const LEAD = `^(?:(?:please|ok|okay|no|yes|now|just|so|and|but|then|actually|let's|lets|you can|can you|could you|i said|i want you to) )*`;
const DO_NOT = String.raw`\b(?:don'?t|do not|never|not to|no need to|(?:don'?t|do not) want you to) (?:actually |even |yet )?`;
const BEGIN = "(?:start|begin|continue|proceed|resume|go on|go ahead|go (?:any )?further|carry on|keep going)";

/** For one clause. "Stop the server" and "don't start a server" are parts of a task, and do not match. */
const STOP = anyOf(
  String.raw`${LEAD}(?:stop|halt|pause|abort|hold off|hold on|hold up|hang on|stand down)(?: (?:it|that|this|everything|here|there|now|right|for|today|a|moment|sec|second|minute|please|stop))*(?:$| (?:and|after|before|work|working|continuing|what you|on|until|with|the (?:work|task|loop|plan))\b)`,
  `${LEAD}(?:(?:that'?s |that is )?enough|that'?s (?:all|it)|never ?mind|not (?:now|yet|today)|(?:cancel|leave|forget|drop) (?:it|that|the rest)|skip the rest|cancel|we'?re done)(?: (?:for now|for today|there|here|please))?$`,
  String.raw`\b(?:and|then) (?:stop|wait)(?: there| here)?$|(?<!(?:n'?t|not|never|no need to) )\bwait (?:for|until) (?:me|my|i)\b`,
  String.raw`${DO_NOT}${BEGIN}\b(?! (?:a|an|the|from|over)\b)`,
  `${DO_NOT}${BEGIN} the (?:work|task|implementation|plan|next|rest|other|remaining|todo)`,
  String.raw`${DO_NOT}(?:do|run|execute|implement|apply|deploy|work on) (?:it|that|this|them|those|these|any of \w+|the rest)(?: now| please| for now)?$`,
  String.raw`${DO_NOT}\w+ anything(?: now| for now| more| further)?$|${DO_NOT}(?!stop|wait).*\b(?:yet|until i)\b|${DO_NOT}implement$`,
  String.raw`\bwithout (?:starting|implementing)(?: it| them| anything| yet|$)|\bplan only\b|\b(?:just|only) (?:plan\b|(?:make|write|list|draft) (?:a |the )?(?:plan|todo))`,
  "^(?:para|detente|basta|pare|stopp|hör auf|arrête|arrêtez|стоп|остановись|хватит)(?: ya| bitte| por favor)?$",
  "no (?:empieces|sigas|continúes)|não (?:comece|continue)|noch nicht (?:an|beginnen)|nicht (?:anfangen|weitermachen)|ne (?:commence|continue)z? pas|не (?:начинай|продолжай)",
  "^(?:请|先)?(?:停|停止|停下来?|暂停|停一下)吧?$|(?:不要|别)(?:开始|继续|执行)|^(?:止めて|やめて|ストップ|中止)|(?:始め|続け|実行し)ないで|^(?:멈춰|그만|중지)|(?:시작|계속)하지 ?마",
);
/** These stop only as the whole prompt. "No, use pnpm" and "Wait, add a test too" correct the work. */
const BARE_STOP =
  /^(?:no|nope|wait|don'?t|do not)(?: (?:no|wait|a (?:sec|second|minute|moment)|thanks|thank you|please|don'?t|do not))*$/;

const RESUME = anyOf(
  `${LEAD}(?:${BEGIN}|keep working|finish|finish up|do it|next|go)(?: (?:please|now|then|it|them|working|work))*$`,
  String.raw`${LEAD}(?:${BEGIN}|keep working|pick up|finish|complete|do|work through|get back to)\b.*\b(?:todos?|to-dos?|(?:the|your) (?:list|plan|rest|work|tasks?)|remaining|open (?:items|tasks)|left off|what's left|next (?:one|step|item|task))\b`,
  String.raw`${LEAD}(?:continue|resume|carry on|keep going) (?:with|until|from|and)\b`,
  "^(?:continúa|continua|sigue|weiter|mach weiter|continuez|продолжай|请?继续吧?|続けて(?:ください)?|계속(?:해줘?)?)$",
);
const BARE_RESUME = /^(?:(?:yes|yep|y|sure|please|do|approved|ulw|ultrawork) ?)+$/;
/** With these the user asks for unattended work, whatever the task's own words are. */
export const RESUMING_COMMANDS = ["start-work", "ralph-loop", "ulw-loop"];

export type Wish = "stop" | "resume";

/** Whether the user tells the agent to stop or not to start, or to go on with earlier work. */
export function wishOf(prompt: string): Wish | undefined {
  if (RESUMING_COMMANDS.includes(parseCommand(prompt)?.name ?? "")) return "resume";
  const prose = withoutQuotations(proseOf(prompt));
  const ends = prose.length > 2 * END_CHARS ? `${prose.slice(0, END_CHARS)}\n${prose.slice(-END_CHARS)}` : prose;
  const clauses = ends
    .toLowerCase()
    .replaceAll("’", "'")
    .split(/[.,;:!?\n()—–。，、！？]| - /)
    .map((clause) => clause.replace(/[\s*_]+/g, " ").trim())
    .filter(Boolean);
  const whole = clauses.join(" ");
  const says = (pattern: RegExp): boolean =>
    clauses.some((clause) => pattern.test(clause.replace(/^(?:ulw|ultrawork) | (?:ulw|ultrawork)$/, "")));
  if (BARE_STOP.test(whole) || says(STOP)) return "stop";
  return BARE_RESUME.test(whole) || says(RESUME) ? "resume" : undefined;
}

const BLOCKED_LINE = /^[ \t>*_#-]*BLOCKED[*_]*:(?![ *_]*(?:none|nothing|0)\W*$)/im;
const OPTION_LINE = /^\s*(?:[-*•]|\(?(?:\d+|[a-z])[.)])\s/i;
/** A question mark that ends a sentence, unlike the one in a URL or in `a?.b`. */
const QUESTION = /[^\s?]\s?\?[*_"')\]]*(?:\s|$)|[？؟]/;
const CONSENT =
  "(?:approval|confirmation|go-ahead|go ahead|ok|okay|sign-off|green light|decision|answer|reply|input|permission|instructions?|choice|review|word)";
/** "Let me know if you have any questions" is a courtesy, and does not match. */
const WAITING = anyOf(
  String.raw`\b(?:let me know|tell me|ping me)\b(?! if (?:you (?:have|need|see|run into|notice|spot|find|hit)|there|anything))`,
  String.raw`\b(?:wait(?:ing)? (?:for|on)|await(?:ing)?|pending|needs?|requires?|without|on|after|have|get) your (?:\w+ )?${CONSENT}\b`,
  String.raw`\b(?:wait(?:ing)? (?:for|on)|awaiting) (?:you|your|(?:\w+ )?${CONSENT})\b|\bi(?:'ll| will) wait for you`,
  String.raw`\b(?:once|when|until|after|if|unless|as soon as) you(?:'ve| have|'re| are)? (?:confirm|approve|say|give|tell|decide|choose|pick|reply|provide|send|share|agree|ready|review|sign)`,
  String.raw`\b(?:once|when|after|as soon as) you(?:'ve| have)? [^.,]{1,80}, i(?:'ll| will| can)\b|\bready when(?:ever)? you are\b|(?:^|[.!:] )(?:can|could|would) you\b`,
  String.raw`\bi(?:'ll)? need (?!to )[^.]{1,80} (?:to|before i can) (?:continue|proceed|go on)\b|\bi (?:can't|cannot) (?:continue|proceed|go on|go further) (?:without|until)\b`,
  String.raw`\bplease (?:confirm|approve|choose|pick|select|decide|provide|send|share|paste|specify|clarify|advise|reply|review)\b`,
  String.raw`(?:^|[.!:] )(?:just )?(?:confirm|reply|say|choose|pick)\b.*\b(?:and i|to (?:proceed|continue|go)|one|which)\b`,
  String.raw`\b(?:say the word|your call|up to you|over to you|i need you to|need .{1,60} from you|(?:do|would) you (?:want|like|prefer)|if you(?:'d| would)? (?:want|like) me to|(?:shall|should) i)\b`,
  "avísame|dime (?:si|cuál|cuándo)|espero tu|sag(?:en sie)? (?:mir )?bescheid|bitte bestätige|dis-moi|dites-moi|j'attends (?:ta|ton|votre)|дайте знать|подтвердите",
  "请(?:确认|告诉我|选择)|等待?[你您]的?|(?:教えて|お知らせ|確認して|ご確認)ください|お待ちして|알려 ?주세요|확인해 ?주세요",
);

/** What the program says to its own users. */
const SHOWN = /\b(?:says?|shows?|reads|displays?|prints?|asks|labell?ed):? (?:"[^"\n]*"|“[^”\n]*”)/gi;

/** These do not say for whom. */
const IDLING = /\bi(?:'ll| will) (?:wait|hold off|hold here|pause here)(?! for the)\b|\bstanding by\b/i;

/**
 * Whether a reply leaves the next move to the user: it declares itself blocked, asks, or says that it waits. With
 * `news` of a background task to give, "I will wait" is taken to have meant that task.
 */
export function whyWaiting(reply: string, news = false): "blocked" | "question" | undefined {
  const prose = withoutCode(reply);
  if (BLOCKED_LINE.test(prose)) return "blocked";
  const lines = prose
    .replace(SHOWN, "")
    .split("\n")
    .filter((line) => line.trim() !== "");
  // The last line, or the one that leads into a closing list of choices.
  const lead = lines.findLastIndex((line) => !OPTION_LINE.test(line));
  if (lines.slice(Math.max(lead, 0)).some((line) => QUESTION.test(line))) return "question";
  const closing = lines.slice(Math.max(lead - 1, 0)).map((line) => line.slice(-END_CHARS).replaceAll("’", "'"));
  return closing
    .map((line) => line.replaceAll("*", ""))
    .some((line) => WAITING.test(line) || (!news && IDLING.test(line)))
    ? "question"
    : undefined;
}
