import { stemmer } from "stemmer";
import { hash, isIdeographic, plainForm } from "./terms.js";

// Words that say nothing about a subject. They are indexed like any other and only set aside in queries, where a
// scope may be too small for its own statistics to tell. Languages without a list rely on those statistics alone.
const LISTS = [
  // English, with the fillers of a request
  `a about above after again against all also am an and any anything are aren as at be because been before being below
   between both but by can cannot could couldn did didn do does doesn doing don done down during each either else ever
   few for from further get gets got had has hasn have haven having he her here hers herself him himself his how i if in
   into is isn it its itself just let many may me might more most much must my myself no nor not now of off on once only
   or other our ours out over own same shall she should shouldn so some something such than that the their theirs them
   themselves then there these they this those through to too under until up upon us very was wasn we were weren what
   when where whether which while who whom whose why will with would wouldn yet you your yours yourself
   ahead continue go hello hey hi ok okay please sure tell thank thanks yeah yes`,
  // Spanish
  `a al algo como con cual cuales cuando cuanta cuantas cuanto cuantos de del desde donde el ella ellos en entre era eran
   es esa ese eso esta estaba estan este esto fue fueron ha habia han hay la las le les lo los mas me mi muy no nos o para
   pero por que quien quienes se ser si sin sobre son su sus tambien te tiene un una uno y ya yo gracias hola`,
  // Portuguese
  `a ao aos as com como da das de do dos e ela ele em era essa esse esta este eu foi ha isso ja mais mas na nao nas no
   nos o onde os ou para pela pelo por qual quais quando quantos que quem sao se sem ser seu sua tem um uma voce`,
  // French
  `a au aux avec c ce ces cette combien comment d dans de des du elle en est et ete etait il ils j je l la le les leur
   mais n ne nous on ont ou par pas plus pour pourquoi qu quand que quel quelle quelles quels qui quoi s sa se ses son
   sont sur un une vous y merci`,
  // German
  `aber als am an auch auf aus bei bitte das dass dem den der des die durch ein eine einem einen einer eines er es für
   haben hat hatte ich im in ist kann mit nach nicht noch oder sich sie sind über um und viele vom von vor wann war waren
   warum was welche welchem welchen welcher welches wer werden wie wir wird wo wurde wurden zu zum zur danke`,
  // Russian
  `а бы был была были было в во где для до его ее если есть же за и из или их к как какая какие каких какое какой когда
   кто ли мы на не но о об он она они от по почему при с сколько со так то у чем что это я`,
  // Italian
  `a al alla che chi ci come con cosa da dal dei del della di dove e era gli ha hanno i il in la le lo ma nel nella non
   per perche qual quale quali quando quanti questo si sono su un una`,
  // Romanian
  "a ai al ale ar are au ca cand care cat cate cati ce cea cel cine cu cum de din dupa e era este fost in la lui mai nu o pe pentru prin s sa se si sunt un unde unei unui",
  // Turkish
  "bir bu da de icin ile hangi hangisidir kac kadar kim kimdi kimdir mi mu nasil ne neden nedir nelerdir nerede neydi olan olarak ve veya zaman",
  // Vietnamese, where a syllable without its tone is ambiguous, so only the safest
  "ai cac duoc gi khi khong la nao nhieu nhung mot trong va voi",
  // Greek
  "από για δεν είναι ένα η ήταν και με μια να ο οι ποια ποιο ποιοι ποιος πόσα πόσες πόσοι πότε που πώς σε στα στη στην στο τα τη την της τι τις το τον του τους των",
  // Arabic
  "إلى أن أي أين التي الذي على عن في كان كانت كم كيف لماذا ما ماذا متى مع من هذا هذه هل هو هي",
  // Hindi
  "एक और कब कहाँ का कि कितनी कितने किया किस किसने की के कैसे को कौन क्या क्यों गया था थी थे ने पर में लिए सा से है हैं",
  // Thai
  "กี่ เรา การ ของ คือ ใคร จะ ใด ได้ ที่ เท่าไร ใน เป็น มี เมื่อ และ ว่า ไหน อย่างไร อะไร",
  // Chinese and Japanese. A word that is made of these characters alone counts too.
  `的 了 是 在 吗 呢 吧 什 么 哪 谁 怎 我 你 他 她 它 们 这 那 个 些 和 有 请 何 一个 一位 为什么 为何 何时 叫做 哪位 哪里 多久 多少 如何 时候 是否
   の は が を に で と も か す ま し た て い る な ど こ れ 誰`,
];

/** English words that turn up in talk about anything. Sharing one is little evidence of sharing a subject. */
const EVERYDAY = `able actually add ago agree almost alone along already always amazing another answer anyway around ask away
  awesome back bad become begin believe best better big bit bring call care case certain change check clear close come
  complete cool correct course current day definitely different easy end enjoy enough even every everything exactly
  example expect fact far feel find fine finish first fix follow found free full fun gave give glad going gone good great
  guess half hand happen happy hard hear help high hold hope idea important instead interesting issue keep knew know last
  later learn least leave left less life like little long look lot love made main make matter maybe mean mind moment
  move name need never new next nice nothing often old one open part pass people perfect place plan point possible pretty
  problem put quick quite read ready real really reason remember rest right run said saw say see seem seen sense set share
  short show side simple since small someone soon sorry sound start stay step still stop stuff take talk thing think
  though thought three time today together told took totally true try turn two understand use usually wait want way week
  well went whole without wonder word work world worth wow write wrong year`;

let lists: Set<string>[] | undefined;
let everyday: Set<number> | undefined;

export function isEveryday(term: number): boolean {
  everyday ??= new Set(EVERYDAY.split(/\s+/).map((word) => hash(stemmer(word))));
  return everyday.has(term);
}

export interface Language {
  /** English ones, which technical text in any language draws on, and those of the language that fits best. */
  stopWords: Set<string>;
  english: boolean;
}

/** `words` are the words of `text`, without case and accents. */
export function languageOf(words: readonly string[], text: string): Language {
  lists ??= LISTS.map((list) => new Set(plainForm(list).split(/\s+/)));
  const [english = [], ...others] = lists.map((list) => words.filter((word) => list.has(word)));
  const best = others.reduce((a, b) => (b.length > a.length ? b : a));
  // A shared spelling or two, such as "war" or "son", does not make a text German or Spanish.
  const foreign = best.some((word) => /[^a-z]/.test(word)) || (best.length > 1 && best.length > english.length);
  const latin = words.filter((word) => /^\w+$/.test(word)).length >= 0.8 * words.length;
  // A few bare search terms are taken for English. A whole question, or a text with accents, needs evidence for that.
  const doubtful = (text.includes("?") && words.length > 2) || /(?!\p{ASCII})[\p{L}\p{M}]/u.test(text);
  const proven = english.length > best.length && english.length >= words.length / 8;
  const stopWords = new Set(foreign ? [...english, ...best] : english);
  if (words.some(isIdeographic)) for (const word of lists.at(-1) ?? []) stopWords.add(word);
  return { stopWords, english: latin && !foreign && (proven || !doubtful) };
}
