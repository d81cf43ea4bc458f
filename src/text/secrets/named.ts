// Secrets that a name gives away: in an assignment, a call, markup, a flag or a sentence.
import { KEYWORD, type Kind, kindOf } from "./names.js";
import {
  anyOf,
  isCode,
  isKeyLike,
  isLocation,
  isPasswordLike,
  isPlaceholder,
  isRandom,
  isStrongPassword,
  MASK,
  type Span,
  type Value,
  valueAt,
  WRAPPER,
} from "./values.js";

interface Name {
  text: string;
  kind: Kind;
  start: number;
  end: number;
}

const Q = String.raw`\\{0,3}["'${"`"}]`;
const GAP = String.raw`[ \t]{0,40}`;
const sticky = (...forms: string[]): RegExp => new RegExp(forms.join("|"), "iy");
const TYPE = String.raw`(?::${GAP}&?[a-z][\w.[\]<>|? ']{0,30}?| string|\[\d{0,4}\])`;
const ASSIGNS = sticky(
  `${TYPE}${GAP}=${GAP}(?=${Q})`,
  String.raw`(?:${Q})?[\])*]{0,2}${GAP}(?::=|=>|\?=|\|\|=|<-|=(?!=)|:(?!:)|[：＝])(?:\*\*(?= ))?${GAP}(?:[|>]-?\n${GAP}|\n${GAP}(?=${Q}[^\n:]{1,200}(?:\n|$)))?`,
);
/** What leads from a name to a value that is certainly a literal. */
const HOLDS = sticky(
  String.raw`(?:${Q})?(?:,| \{)?\s{1,40}(?:${Q})?(?:value|content|default)(?:${Q})?${GAP}[:=]${GAP}`,
  String.raw`(?:</key>\s{0,40}<string|(?:${Q})?(?: [\w:]{1,30}="[^"<>]{0,200}"){0,4})>\s{0,40}(?:<!\[CDATA\[)?(?=[^<\n]{1,200}\s{0,40}</)`,
  ":-(?=[^}\n]{1,200}})",
  String.raw`" \{(?:\s{1,40}(?:type|description|sensitive|nullable) [^\n]{1,200}(?=\n)){1,4}\s{1,40}default${GAP}=${GAP}`,
  String.raw`(?:${Q})?(?: --type \w{1,20})? --value[ =]`,
  `${GAP}:?=${GAP}${WRAPPER}`,
);
/** What leads to a quoted argument, which may as well be the next name in a list. */
const PASSES = sticky(String.raw`(?:(?:${Q})?[\])]?${GAP}(?:,|\|\||\?\?|or|[!=]==?)|\()${GAP}(?=${Q})`);
const SCHEME = /(?:bearer|basic|token|bot|api-?key|key|digest|oauth|ssws|splunk|negotiate|ntlm) {1,4}/iy;
const SPACE = /[ \t]{1,40}/y;

/** Words that stand where a value would, in types, schemas, messages and examples. */
const NO_VALUE = new RegExp(
  `^${anyOf(`true false null nil none undefined empty blank unset yes no on off ok str string text bytes int integer number bool boolean any object
  unknown varchar char required optional missing invalid incorrect wrong expired correct valid hidden masked redacted encrypted hashed enabled disabled default
  value input example todo tbd n/a await new self this function lambda the a an see same not env prompt ask include omit same-origin inherit always never auto
  read write fail(?:ed|ure)? pass(?:ed)? error success changed updated reset unchanged removed mandatory passwort contraseña senha`)}$`,
  "i",
);
const NAMES_A_SECRET = /pass(?:word|wd|phrase)|pwd|secret|token|key|credential/i;
const SENTENCE =
  /\b(?:the|is|are|be|to|of|your|must|not|an?|at|or|for|and|please|enter|invalid|required|de|la|le|ist|no)\b|password|[.:?]$|[^ -~]/i;

function after(pattern: RegExp, text: string, at: number): number | undefined {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const isPin = (value: string): boolean => /^\d{4,}$/.test(value);

/** For a value that is known to be a literal: quoted, or in a place that has no variables. */
function isSecretLiteral({ kind, text: name }: Name, value: string): boolean {
  if (/session_?id$/i.test(name) && UUID.test(value)) return false;
  if (kind === "key") return isKeyLike(value) || (/token$/i.test(name) && isPasswordLike(value));
  if (value.length < 4 || isPlaceholder(value) || isLocation(value) || NO_VALUE.test(value)) return false;
  if (/pin$/i.test(name)) return isPin(value);
  if (/\s/.test(value))
    return /phrase|mnemonic/i.test(name) || !(SENTENCE.test(value) || /^[A-Z][a-z]+ [a-z ]+$/.test(value));
  if (isRandom(value)) return true;
  if (/^[A-Z]+(?:_[A-Z]+)+$|^\P{ASCII}+$/u.test(value)) return false;
  // A field's name or label, as in `PASSWORD = "password"`.
  const isLabel =
    /^[a-z_.:-]*(?:password|token|key)\d?$|^secret$/i.test(value) && (kind === "secret" || value.length < 24);
  if (isLabel && !(/SECRET|PASS/.test(name) && value.includes("-"))) return false;
  if (kind === "secret" && isCode(value)) return false;
  // A bare `secret` often names one that a cluster or a vault holds.
  if (/^secret$/.test(name) && /^[a-z]+(?:[-/.][a-z\d]+)+$/.test(value)) return false;
  return kind === "password" || value.length >= 6;
}

/** For a bare word after `=` or `:`, which may be a variable, a type or the start of a sentence. */
function isSecretWord(text: string, name: Name, { text: value }: Value, at: number): boolean {
  if (isCode(value) || (/^[[{(]/.test(value) && !isRandom(value)) || !isSecretLiteral(name, value)) return false;
  // A test runner's verdict.
  if (name.text === "PASS" && text[name.end] === ":" && /^test|[./]/i.test(value)) return false;
  if (isRandom(value) || name.kind === "key") return true;
  const separator = text.slice(name.end, at);
  const rest = text.slice(at + value.length, at + value.length + 3);
  const isVariable = /^[A-Za-z_$]+\d?$/.test(value) && NAMES_A_SECRET.test(value) && /[_A-Z]/.test(value);
  if (!/[a-z]/.test(name.text) && separator === "=") return !/^\)/.test(rest);
  if (isVariable) return false;
  if (
    isPasswordLike(value) ||
    (name.kind === "password" && isPin(value) && value.length >= (/pin$/i.test(name.text) ? 4 : 6))
  )
    return true;
  if (/^[,)]|^ ?}/.test(rest) || /^(?:self|this)\./.test(name.text) || /^pass$/i.test(name.text)) return false;
  if (separator === "=") return true;
  return /^(?:\r?\n|$| #)/.test(rest) && value.length >= 6 && !/_|^[A-Z][a-z]+[A-Z]|^[a-z]+[A-Z][a-z]+$/.test(value);
}

/** A passphrase of several bare words runs to the end of its line. */
function phraseAt(text: string, at: number, isSetting = false): Span | undefined {
  const words = /^[a-z]{3,}(?: [a-z]{3,}){3,23}(?=\.?(?:\r?\n|$))/.exec(text.slice(at, at + 300))?.[0];
  return words && (isSetting || !SENTENCE.test(words)) ? [at, at + words.length] : undefined;
}

function assigned(text: string, name: Name): Span | undefined {
  const held = after(HOLDS, text, name.end);
  const at = held ?? after(ASSIGNS, text, name.end);
  if (at === undefined) return undefined;
  const credential = /auth/i.test(name.text) && after(SCHEME, text, at + Number(/["']/.test(text[at] ?? "")));
  const value = valueAt(text, credential || at);
  if (!value) return undefined;
  if (credential)
    return isPasswordLike(value.text) || isKeyLike(value.text, 8) || /^\w{8,}=$/.test(value.text)
      ? value.span
      : undefined;
  const element =
    held && /[>[]\s*$/.test(text.slice(name.end, at)) && /^[^<\]\n]{0,200}[^<\]\s]/.exec(text.slice(at, at + 201))?.[0];
  if (element) return isSecretLiteral(name, element) ? [at, at + element.length] : undefined;
  if (value.quoted || held) return isSecretLiteral(name, value.text) ? value.span : undefined;
  const isSetting = /PHRASE|MNEMONIC/.test(name.text) && text[at - 1] === "=";
  const phrase = name.kind === "password" && !/^pass$/i.test(name.text) ? phraseAt(text, at, isSetting) : undefined;
  return phrase ?? (isSecretWord(text, name, value, at) ? value.span : undefined);
}

function passed(text: string, name: Name): Span | undefined {
  const isFlag = name.text.startsWith("-");
  const at = after(PASSES, text, name.end) ?? after(SPACE, text, name.end);
  const value = at === undefined ? undefined : valueAt(text, at);
  if (!value || value.text.startsWith("--") || !isSecretLiteral(name, value.text)) return undefined;
  // After a key's file comes the next argument, as in `ssh -i keys/deploy_key me@host1`.
  if (name.kind === "secret" && text[name.start - 1] === "/" && !isKeyLike(value.text)) return undefined;
  if (name.kind === "key") return isFlag || isKeyLike(value.text) ? value.span : undefined;
  if (isPasswordLike(value.text)) return value.span;
  // Only these take a plain word: a flag, SQL's `PASSWORD '…'`, and directives such as `requirepass`.
  const isSql = name.text === "PASSWORD" && text[name.end] === " " && value.quoted;
  const isDirective =
    /^(?:requirepass|masterauth)$/.test(name.text) ||
    /login \S+\s+$/.test(text.slice(Math.max(0, name.start - 60), name.start));
  const isWord =
    /^(?:flag|option|argument|parameter|switch|instead|when|with|from|should|does|will|that|and|works)$|^-|^[A-Z_]+$/.test(
      value.text,
    );
  const isSet =
    /\b(?:ENV|ARG|setx?|setenv|-g?x) $/.test(text.slice(Math.max(0, name.start - 8), name.start)) &&
    !/[a-z]/.test(name.text);
  return (isFlag || isSql || isDirective || isSet) && !isWord && !isCode(value.text) ? value.span : undefined;
}

/** A word that introduces a value, in the main languages. */
const COPULA = new RegExp(
  String.raw`(?:(?<!\p{L})${anyOf("is was are be to now it's its use try as es est ist lautet é è era será jest är это будет là adalah है")} |[:=：是为為はが는은—–>→|-] ?|['’]s |\(|\n)\s{0,4}\**$`,
  "iu",
);
/** "Changed the password to …" in other languages. These as often mean "for" or "in", so the value must be beyond doubt. */
const CHANGED_TO = / (?:a|à|en|por|para|auf) $/;
const NEXT_WORD = /[!-~“‘«「]/g;
const SENTENCE_REACH = 80;
const MAX_WORDS = 9;
/** What follows these is an id or a place, whatever was said before. */
const OTHER_SUBJECT =
  /^(?:commit|sha|hash|id|uuid|branch|ticket|issue|version|file|fingerprint|digest|request|trace|build|named|called|user(?:name)?|algorithm|public)\W*$/i;

/** "The password for staging is …", and the like. */
function stated(text: string, name: Name): Span | undefined {
  const sentence = text.slice(name.end, name.end + SENTENCE_REACH + 1);
  if (/^[(.[_/]|^['"`]?[,)\]](?! (?:it's|it is|which is) )|^ ?=/.test(sentence)) return undefined;
  for (let [at, words] = [0, 0]; words < MAX_WORDS; words++) {
    NEXT_WORD.lastIndex = at;
    const start = NEXT_WORD.exec(sentence)?.index;
    if (start === undefined) return undefined;
    const lead = sentence.slice(0, start);
    if (/[.!?;。]\s|。|[^:：\s] *\n/.test(lead) || /^\s*\n/.test(lead)) return undefined;
    const bold = sentence.startsWith("**", start) ? 2 : 0;
    const value = valueAt(text, name.end + start + bold);
    at = start + Math.max(1, value?.text.length ?? 0) + (value?.quoted ? 2 : 0);
    if (!value) continue;
    if (value.text.includes(MASK.slice(0, -1))) return undefined;
    const introduced = COPULA.test(lead) || (CHANGED_TO.test(lead) && isStrongPassword(value.text));
    if (OTHER_SUBJECT.test(value.text) && !(/^user/i.test(value.text) && name.kind === "password")) return undefined;
    if (
      !introduced &&
      words > 0 &&
      !(name.kind === "password" && /\d/.test(value.text) && /[A-Z]/.test(value.text) && isRandom(value.text))
    )
      continue;
    if (name.kind !== "password") {
      if (isKeyLike(value.text, name.kind === "secret" ? 10 : 20) && !/^[0-9a-f]{7,12}$|=./.test(value.text))
        return value.span;
    } else if (/pin$/i.test(name.text)) {
      if (isPin(value.text) && words < 3) return value.span;
    } else if (isPasswordLike(value.text) && !/^[0-9a-f]{7}$|^[0-9a-f]{40}$/.test(value.text)) return value.span;
    else if (/ (?:is|to|es|est|ist|é) $|[是はは는] ?$/.test(lead) && words < 6) {
      const isLiteral = (value.quoted && text[value.span[1]] !== "`") || /^\d{6,}$/.test(value.text);
      if (isLiteral && isSecretLiteral(name, value.text)) return value.span;
      const phrase = /phrase|mnemonic/i.test(name.text) && phraseAt(text, name.end + start);
      if (phrase) return phrase;
    }
  }
  return undefined;
}

/** "Use … as the password". */
function statedBefore(text: string, name: Name): Span | undefined {
  const from = Math.max(0, name.start - 160);
  const before = text.slice(from, name.start);
  const link = / (?:as|is|for|como|comme|als) (?:(?:the|my|our|your|a) )?(?:\w{1,12} ){0,2}$/.exec(before);
  if (!link) return undefined;
  const value = valueAt(text, from + before.slice(0, link.index).search(/(?<!\S)\S*$/));
  if (
    !value ||
    (link[0].startsWith(" for") && !isRandom(value.text) && !isStrongPassword(value.text)) ||
    /^[0-9a-f]{7,12}$|^[0-9a-f]{40}$/.test(value.text)
  )
    return undefined;
  if (/^ [a-z]{4}/.test(text.slice(name.end, name.end + 5)) && !link[0].startsWith(" as")) return undefined;
  return (name.kind === "password" ? isPasswordLike(value.text) : isKeyLike(value.text, 20)) ? value.span : undefined;
}

const NEAR = 60;
const NEAR_WORD = /(?<![\w/.#@$-])[A-Za-z\d-]{10,64}(?![\w/(@-]|\.\w)/g;

/** In a form that no rule knows, a random word on the line of a password or a secret is taken for it. */
function nearby(text: string, { start, end }: Name): Span | undefined {
  const from = Math.max(0, start - NEAR);
  // The margins show whether a word at the edge is whole.
  const window = text.slice(from, end + NEAR + 66);
  for (const { 0: word, index } of window.matchAll(NEAR_WORD)) {
    const at = from + index;
    if ((index === 0 && from > 0) || at > end + NEAR || (at < end && at + word.length > start)) continue;
    if (text.slice(Math.min(at, start), Math.max(at, start)).includes("\n")) continue;
    const isGenerated =
      /^(?:[0-9a-f]{32}){1,2}$/.test(word) || (/\d[A-Za-z-]/.test(word) && /[a-z]/.test(word) && /[A-Z]/.test(word));
    const isOther = /(?:id|hash|sha\d*|md5|commit|digest|user|name)\W{1,4}$/i.test(window.slice(0, index));
    if (isGenerated && !isOther && isRandom(word) && isPasswordLike(word)) return [at, at + word.length];
  }
  return undefined;
}

const MAX_NAME = 64;
const isInName = (code: number): boolean =>
  (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || (code >= 48 && code <= 57) || code === 95 || code === 45;

function nameAround(
  text: string,
  { 0: keyword, 1: password, 2: key, index }: RegExpExecArray,
): Partial<Name> & { end: number } {
  let [start, end] = [index, index + keyword.length];
  if (password || key) return { text: keyword, kind: password ? "password" : "key", start, end };
  while (index - start < MAX_NAME && (isInName(text.charCodeAt(start - 1)) || text[start - 1] === ".")) start--;
  while (end - index < MAX_NAME && isInName(text.charCodeAt(end))) end++;
  if (/^phrase$/i.test(keyword) && /(?:seed|recovery|secret|pass) $/i.test(text.slice(Math.max(0, start - 9), start)))
    return { text: "phrase", kind: "password", start, end };
  const name = text.slice(start, end);
  // In a sentence, "API key" and "public key" are one name.
  const before = /^(?:key|token|pass)$/i.test(name)
    ? (/[a-z\d]+ $/i.exec(text.slice(Math.max(0, start - 16), start))?.[0] ?? "")
    : "";
  const kind = kindOf(before + name);
  // Without spaces or quotes, `token=` is a setting or a query, and no lexer's token.
  const isSetting = kind && name === "token" && /^=\w/.test(text.slice(end, end + 2));
  return { text: name, kind: isSetting ? "secret" : kind, start, end };
}

export function namedSecrets(text: string): Span[] {
  const spans: Span[] = [];
  KEYWORD.lastIndex = 0;
  for (let keyword = KEYWORD.exec(text); keyword; keyword = KEYWORD.exec(text)) {
    const name = nameAround(text, keyword) as Name;
    KEYWORD.lastIndex = name.end;
    if (!name.kind) continue;
    // These say too little in a sentence.
    const isVague = /^(?:sig|signature|salt|session|sid|login|pat|auth|keys|tokens|pass)$/.test(
      name.text.toLowerCase(),
    );
    const isStated = name.text === "PAT" || (name.text === "pass" && text.startsWith(" is ", name.end));
    const span =
      assigned(text, name) ??
      (isVague && name.text !== "AUTH" && name.kind === "key" ? undefined : passed(text, name)) ??
      (isVague && !isStated ? undefined : (stated(text, name) ?? statedBefore(text, name))) ??
      (name.kind === "key" || isVague ? undefined : nearby(text, name));
    if (!span) continue;
    spans.push(span);
    KEYWORD.lastIndex = Math.max(name.end, span[1]);
  }
  return spans;
}
