// Secrets that their own shape gives away.
import { TOKEN_SHAPES } from "./token-shapes.generated.js";
import { anyOf, isPlaceholder, isRandom, type Span } from "./values.js";

/** Shapes that secretlint lacks, and that the rule for prefixes below would miss. */
const MORE_SHAPES = [
  "(?:AKIA|ASIA)[A-Z0-9]{16}",
  String.raw`(?:gh[pousr]|github_pat)_[A-Za-z0-9]{20}\w*`,
  String.raw`cxt_[\w-]{43}`,
  String.raw`(?:AIza|ya29\.|1//0|ATATT3|ATBB|AGE-SECRET-KEY-1|LS0tLS1CRUdJTi|EAA[A-Za-z]|AKCp|sk-(?:ant|proj|or)-)[\w=+/-]{24,}`,
  String.raw`SG\.[\w-]{16,64}\.[\w-]{16,}`,
  String.raw`(?<![_-])eyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*`,
  String.raw`[st]k\.eyJ[\w-]{8,2000}\.[\w-]{8,}`,
  String.raw`\d{8,10}:AA[\w-]{30,}`,
  String.raw`(?<![_-])[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}`,
  String.raw`[\w.~-]{3}\dQ~[\w.~-]{31,34}`,
  "(?:SK|dapi)[0-9a-f]{32}",
  String.raw`[0-9a-f]{32}-us\d{1,2}`,
];
const KNOWN = new RegExp(`(?:(?<![A-Za-z0-9])|(?<=/bot|\\\\n))(?:${[...MORE_SHAPES, ...TOKEN_SHAPES].join("|")})`, "g");

/** Most vendors put a short prefix before a long random part. So do the ids below, which are no secrets. */
const PREFIXED =
  /(?<![\w/.+-])[A-Za-z][A-Za-z\d]{0,11}(?:[_.-][A-Za-z\d]{1,14}){0,4}[_.-](?=[A-Za-z\d]{16})[\w-]{16,}={0,2}/g;
const ID_PREFIX = new RegExp(
  `^${anyOf(String.raw`sha\d* md5 h1 msg toolu srvtoolu call req resp chatcmpl cmpl run thread asst file org user usr ses prt id cus sub pi pm ch in evt acct
  price prod txn seti cs pk dpl prj team trace span job task order batch rs fc index main chunk vendor app tmp test nonce`)}[_.-]`,
  "i",
);
const KEY_PREFIX = new RegExp(
  `^${anyOf(`[sr]k key api tok token secret pat gl[a-z]{2,4} xox[a-z] xapp pypi npm hf whsec do[opr]_v1 shp[a-z]{2} sbp pplx xkeysib rubygems pul PMAK NRAK
  sntry[su] gsk xai hv[sbr] dckr_pat sb_secret lin_api GOCSPX shippo tskey nvapi figd r8 lsv2`)}[_.-]`,
);
/** Every shape is within such a run, and `DENSE` spares the paths and names among them the other tests. */
const CANDIDATE = /(?<![\w~.:+/=\\-])[\w~.:+/=\\-]{20,}/g;
const DENSE = /[A-Za-z\d]{16}|[a-z]\d+[A-Za-z]|\d[A-Z]|xox/;

function isPrefixedKey(word: string): boolean {
  const runs = word.match(/[A-Za-z\d]{16,}/g) ?? [];
  if (KEY_PREFIX.test(word)) return runs.some(isRandom);
  const isMixed = (run: string): boolean => run.length >= 24 && /[a-z]/.test(run) && /[A-Z]/.test(run) && isRandom(run);
  return !ID_PREFIX.test(word) && runs.some(isMixed);
}

/** A word of its own or the value of a field. In a path it would be a document's id. */
const BARE = /(?<=^|[=:])(?:[A-Za-z\d]{30,128}={0,2}|[A-Za-z\d+/]{40}|[A-Za-z\d+/]{43}=|[A-Za-z\d+/]{86}==)(?=[.:]?$)/g;
const HEX_SETTING = /(?<=(?:^|\b)(?:[A-Z][A-Z\d_]{2,60}|appid|code)=)[0-9a-f]{32,128}(?=\.?$)/g;
/** Shortly before a random word, these say that it is no secret. */
const SAYS_PUBLIC =
  /(?:(?<![a-z])(?<!app)u?u?ids?|Id|ID|sha\d*|md5|hash|sum|digest|commit|rev(?:ision)?|version|release|etag|nonce|integrity|fingerprint|public|pub|site_?key|cursor|page|next|address|wallet|base64|encoded|trace|build|cache|idempotency|ssh-\w+)(?![a-z])[^\n]{0,16}$/;
/** How images, archives, public keys and content addresses start; and a wallet's address, in base 58. */
const DATA = /^(?:iVBOR|R0lGO|\/9j\/|UEsDB|H4sI|JVBER|AAAA|MI[IG]|Qm|0x|[1-9A-HJ-NP-Za-km-z]{33,36}$)/;

function isBareKey(word: string, before: string): boolean {
  if (DATA.test(word) || !isRandom(word) || /\/[a-z]{4,}\//.test(word)) return false;
  if (SAYS_PUBLIC.test(before) || SAYS_PUBLIC.test(before.toLowerCase())) return false;
  return !/^[\s!-~]*$/.test(Buffer.from(word, "base64").toString("latin1"));
}

export function tokenSecrets(text: string): Span[] {
  const spans: Span[] = [];
  for (const { 0: word, index: at } of text.matchAll(CANDIDATE)) {
    if (!DENSE.test(word)) continue;
    const add = ({ 0: token, index }: RegExpExecArray): number => spans.push([at + index, at + index + token.length]);
    for (const match of word.matchAll(KNOWN)) if (!isPlaceholder(match[0]) && !/^[a-z_-]+$/.test(match[0])) add(match);
    for (const match of word.matchAll(PREFIXED)) if (isPrefixedKey(match[0])) add(match);
    const isKey = ({ 0: key, index }: RegExpExecArray): boolean =>
      isBareKey(key, text.slice(Math.max(0, at + index - 32), at + index));
    for (const match of word.matchAll(BARE))
      if (/[g-z]/.test(match[0]) && /[G-Z]/.test(match[0]) && isKey(match)) add(match);
    for (const match of word.matchAll(HEX_SETTING)) if (isKey(match)) add(match);
    // The random part of these may hold dashes anywhere.
    if (KEY_PREFIX.test(word) && /^[\w-]+$/.test(word) && /[A-Z]/.test(word) && isRandom(word))
      spans.push([at, at + word.length]);
  }
  return spans;
}
