// Whether a prompt asks Cortex to forget something. "Forget X" mostly means "leave X aside", so in doubt it does not.
import { subjectOf } from "../../recall/episodes/subject.js";
import { namesSecret } from "../../recall/forget/subject.js";
import { ownSentences, type Sentence, withoutQuotations } from "../../text/own-words.js";
import { chinese } from "../remember/chinese.js";
import { english } from "../remember/english.js";
import { anyOf, pattern } from "../remember/language.js";
import { spanish } from "../remember/spanish.js";

export interface ForgetRequest {
  /** What to forget. Without one, it is what the last prompt taught. */
  subject?: string;
  /** The wording leaves no doubt that stored text is meant. */
  certain: boolean;
  /** It names something that was taught, as "the rule about tabs" does, and not all that mentions the subject. */
  taught?: boolean;
}

const MAX_SENTENCE_CHARS = 300;
const POLITE = pattern`^(?:(?:can|could|would|will) you (?:please )?|i (?:want|need|['’]d like) you to |¿?(?:puedes|podr[ií]as) |(?:你能|能不能|可以)?(?:帮我)?)`;
const CLOSING = pattern`(?:,? (?:please|por favor|thanks|entirely|completely|for good)|吧|吗)*[\s.!?。！？]*$`;

const POINTS_BACK = pattern`^(?:forget (?:that|what i just (?:said|told you))|olvida (?:eso|lo que (?:te )?acabo de decir)|忘[掉记了]我?刚才(?:说的话?|那[条句个]))$`;
/** These speak of what was said or is stored. */
const OF_MEMORY = [
  pattern`^forget (?:what|everything|anything|all)(?: that)? (?:i(?:['’]ve| have)? (?:just )?(?:said|told you)|you (?:know|remember|saved|stored))(?: earlier| before)? (?:about|regarding|on) (?<subject>.+)`,
  pattern`^forget (?:(?:that )?i (?:ever )?(?:said|mentioned|told you|gave you)(?: about| that)?|everything about|the (?:fact that|memory (?:about|of|that))) (?<subject>.+)`,
  pattern`^forget (?<subject>.+?) (?:that )?i (?:just )?(?:gave you|told you(?: about)?|pasted|shared|sent(?: you)?)(?: earlier| before| yesterday)?$`,
  pattern`^(?:forget|delete|remove|erase|wipe) (?<subject>.+) from (?:your memory|cortex)$`,
  pattern`^(?:delete|remove|erase|wipe) (?:(?:the|your|that|any|all) memor(?:y|ies)|(?:what|everything|anything|all) you (?:know|remember|saved|stored)) about (?<subject>.+)`,
  pattern`^olv[ií]da(?:r|te de)? (?:todo )?(?:lo que (?:te )?(?:dije|he dicho|conté|sabes) (?:sobre|de|del|acerca de)|todo sobre) (?<subject>.+)`,
  pattern`^(?:olvida|borra|elimina)r? (?<subject>.+) (?:de tu memoria|que te (?:di|dije|pasé))$`,
  pattern`^忘[掉记了]我(?:之前|刚才)?(?:说过?|告诉你|给你|提到)的(?:关于)?(?<subject>.+?)(?:的(?:事情?|内容|信息))?$`,
  pattern`^从你?的?记忆[中里](?:删除|删掉|清除)(?<subject>.+)`,
];
const TEACHING = "(?:rule|preference|instruction|convention|decision|note)s?";
/** "The rule about X" may also be one of the program's, so these count only if a memory matches. */
const OF_A_TEACHING = [
  new RegExp(
    `^forget (?:about )?(?:the|my|our|your|that) ${TEACHING} (?:about|on|regarding|for|that|to) (?<subject>.+)`,
    "i",
  ),
  new RegExp(
    `^forget (?:about )?(?:the|my|our|your|that) (?!(?:previous|prior|above|last|earlier) )(?<subject>.+) ${TEACHING}$`,
    "i",
  ),
  pattern`^olv[ií]da(?:r|te de)? (?:las?|mis?) (?:regla|preferencia|instrucci[oó]n|decisi[oó]n|nota)(?:e?s)? (?:sobre|del?|acerca de) (?<subject>.+)`,
  pattern`^忘[掉记](?:关于)?(?<subject>.+?)的(?:规则|偏好|约定|决定)$`,
];
/** "Forget the eslint rule, just ship it" makes one exception. */
const WAIVES = pattern`\b(?:just|here|(?:this|that) (?:time|once)|in this (?!project|repo))\b|\b(?:esta vez|aquí)|这次`;
const PLAIN = [
  pattern`^(?:forget(?: about)?|stop remembering) (?<subject>.+)`,
  pattern`^(?:olvidar?|olvide|olv[ií]date del?) (?<subject>.+)`,
  // "忘记密码" and "忘记…了" say that somebody forgot.
  pattern`^(?:忘掉|忘记(?!了|密码|.*了$))(?:关于)?(?<subject>.+)`,
  pattern`^把(?<subject>.+?)(?:忘掉|忘了|忘记)`,
];
/** Sets something aside for a while, or speaks of the conversation or the task. */
const ASIDE = pattern`\b${anyOf(`for_now for_(?:the_moment|a_(?:moment|second|minute|bit|while)|today|this) right_now until unless if
  instead por_ahora de_momento por_el_momento por_hoy`)}\b|暂时|目前|先|再说`;
const OF_THE_TASK = pattern`^(?:to|it|this|these|those|how|why|everything|anything|all|todo|lo|est[oae])\b|\b${anyOf(`
  previous prior above last earlier instructions? approach idea plan attempt question request suggestion tests? bugs? errors?
  warnings? failures? changes? refactor(?:ing)? part stuff thing step page form screen button flow feature issue ticket task
  anterior(?:es)? instrucciones enfoque pruebas? errores página`)}\b|之前|上面|刚才|一切|所有|方案|测试|问题|页面`;
/** A secret's name as part of a feature's: "the token refresh", "forget password link gives 404". */
const A_FEATURE = pattern`^password\b(?! for| of| to)|\b(?:password|token|log-?in|secret|key)s? (?!${anyOf(`
  for of to from in on at and or i we you that is was de del que para y passwords? tokens? keys? secrets? credentials? details info
  value name id url number too also as again now which with it used pls forever permanently`)}\b)[a-z]+(?![\w-])|(?:ción|cion|reseteo|cambio|refresco) del? |(?:密码|令牌|登录)(?:重置|刷新|校验|验证|功能|逻辑|流程)`;
/** What a person tells an agent to keep, as opposed to a piece of work. */
const A_FACT = pattern`\b${anyOf(`address(?:es)? url host(?:name)? port number e-?mail phone name account id preference decision
  convention note dirección número teléfono correo nombre cuenta puerto`)}\b|地址|号码|电话|邮箱|端口|名字|偏好`;
/** A second clause gives the work to do in its place, as in "forget Redis, use pg-boss". */
const CLAUSE_END = pattern`[,;:，；—–]\s|[，；—–]| - | (?:and|y) (?:just|then|use|go|do|fix|try|focus|let['’]s|usa|haz)\b`;
const GIVES_WORK = pattern`^\W*(?:(?:and|y) )?(?:just|let['’]s|use|go with|we['’]ll|focus|try|switch|fix|do|work|usa|mejor|vamos)\b|[改换]用|^\W*用`;

function requestIn({ text, question, besidePaste }: Sentence, others: readonly Sentence[]): ForgetRequest | undefined {
  if (text.length > MAX_SENTENCE_CHARS) return undefined;
  const opened = [english, spanish, chinese].reduce((rest, { filler }) => rest.replace(filler, ""), text);
  const order = opened.replace(POLITE, "").replace(CLOSING, "");
  if (question && !POLITE.exec(opened)?.[0]) return undefined;
  const mask = withoutQuotations(order);
  const end = CLAUSE_END.exec(mask)?.index ?? order.length;
  const [clause, rest] = [order.slice(0, end), order.slice(end)];
  if (POINTS_BACK.test(clause)) return { certain: false };
  const subjectBy = (patterns: readonly RegExp[]): string | undefined =>
    patterns.map((each) => each.exec(clause)?.groups?.subject?.trim()).find(Boolean);
  const stored = subjectBy(OF_MEMORY);
  const taught = subjectBy(OF_A_TEACHING);
  const subject = stored ?? taught ?? subjectBy(PLAIN);
  if (!subject || ASIDE.test(mask) || subjectOf(subject).size === 0) return undefined;
  if (stored) return { subject, certain: true };

  const after = [rest, ...others.map((other) => other.text)];
  if (taught) {
    const waived = besidePaste || [mask, ...after].some((each) => WAIVES.test(each));
    return waived ? undefined : { subject, certain: false, taught: true };
  }
  if (besidePaste || [OF_THE_TASK, A_FEATURE].some((each) => each.test(withoutQuotations(subject)))) return undefined;
  const words = subject.replace(/^(?:the|my|our|that|el|la|mi) /i, "");
  // "The login" alone is as likely a feature as a secret.
  if (namesSecret(subject) && !/^log-?in$|^登录$/i.test(words))
    return after.some((each) => GIVES_WORK.test(each)) && /log-?in|登录/i.test(subject)
      ? undefined
      : { subject, certain: true };
  if (after.some(Boolean)) return undefined;
  const isNamed = /[\p{Lu}\d"“`]/u.test(words) || A_FACT.test(subject) || /^(?:that|my|que|mi) /i.test(subject);
  return isNamed ? { subject, certain: false } : undefined;
}

export function forgetRequestsIn(prompt: string): ForgetRequest[] {
  if (!/forget|olv[ií]d|memor|remember|you (?:know|saved|stored)|cortex|忘|记忆/i.test(prompt)) return [];
  const sentences = ownSentences(prompt);
  return sentences
    .flatMap(
      (sentence) =>
        requestIn(
          sentence,
          sentences.filter((other) => other !== sentence),
        ) ?? [],
    )
    .slice(0, 3);
}
