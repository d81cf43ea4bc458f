// What a value looks like, whatever stands around it.

export const MASK = "[REDACTED]";

/** From the first character of a secret to just past its last. */
export type Span = readonly [start: number, end: number];

/** A pattern that matches any one of the words, which are separated by white space and may be patterns themselves. */
export const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|")})`;

const PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const SHORT_WORD =
  /^(?:[Gg]et|[Ss]et|[Aa]dd|[Nn]ew|[Kk]ey|[Uu]se|[Hh]as|One|To|By|Id|Of|For|And|Not|All|Api|API|Url|URL)$/;
const UNSPEAKABLE = /[^aeiouy]{6}|q[^ul]|[jvwxz][^aeiouy][^aeiouy]{2}|[^aeiouy]{2}[jqxz]/;

/** Made by a generator: the case and kind of its characters change too often for words and numbers. */
export function isRandom(value: string): boolean {
  if (/^[0-9a-f-]{16,}$/i.test(value)) return /\d/.test(value) && /[a-f]/i.test(value);
  if (/^[a-z]{12,}$|^[A-Z]{12,}$/.test(value)) return UNSPEAKABLE.test(value.toLowerCase());
  let [characters, inWords, changes] = [0, 0, 0];
  const runs = value.match(/[A-Za-z0-9]+/g) ?? [];
  // A generated password may come in short groups.
  if (/^[A-Za-z\d-]+$/.test(value) && /[a-z\d][A-Z]|[A-Z]{2}[a-z]/.test(value) && /[a-z]/.test(value))
    changes += runs.length - 1;
  for (const run of runs) {
    const pieces = run.match(PIECE) ?? [];
    characters += run.length;
    changes += pieces.length - 1;
    for (const piece of pieces) {
      const isWord =
        piece.length > 3 ? /[aeiouy]/i.test(piece) && !UNSPEAKABLE.test(piece.toLowerCase()) : SHORT_WORD.test(piece);
      if (isWord) inWords += piece.length;
    }
  }
  return characters >= 8 && changes >= 3 && changes * 8 >= characters && inWords < characters * 0.6;
}

const PLACEHOLDER = new RegExp(
  [
    String.raw`^(?:\$\{|\$\(|\{\{|#\{|%[({]|<%|<\||\$env:|@Microsoft\.|op://|vault:|arn:|ENC[[(])`,
    String.raw`^(?:<[\w .|/-]+>?|\{[\w.[\]'"]*\}|\[[A-Za-z _-]*\]|%\w+%?|\$\d|__\w+__)$`,
    String.raw`^\W*$|\.\.\.|…|\*{3}|•|x{5}|^x+$|\[REDACTED`,
    "^(?:your|insert|replace|enter|paste|put)(?:[-_ ]|api|pass|token|secret|key)|[-_ ]here$|placeholder|(?:change|replace)[-_]?me$|[-_]xxx$",
  ].join("|"),
  "i",
);

/** Stands for a secret that is kept elsewhere, or for one that the reader is to fill in. */
export function isPlaceholder(value: string): boolean {
  if (/^\$[A-Za-z_][\w.>-]*$/.test(value)) return !isRandom(value);
  return PLACEHOLDER.test(value) && !(value.length > 16 && /^[\w+/=-]+$/.test(value) && isRandom(value));
}

/** A path or an address. A password in an address has its own rule. */
export function isLocation(value: string): boolean {
  if (/^(?:[a-z][\w+]*:\/\/|~\/|\.\.?\/|[A-Z]:\\|\/[a-z.]{2,}\/)/.test(value)) return true;
  return /^[\w./@-]+\.(?:pem|key|crt|pub|p12|jks|json|ya?ml|toml|txt|env|md|html?|[jt]sx?|py|go|rs|rb|java|php|sh|conf|com|org|net|io)(?:[:#][\w:-]*)?$/.test(
    value,
  );
}

/** An expression: a call, a subscript, a type with arguments or a chain of attributes. */
export function isCode(value: string): boolean {
  const [, name = "", after = "", rest = ""] =
    /^[!&*@:]{0,2}([A-Za-z_$][\w$]*)(\??\.|::|->|[([<])(.*)/s.exec(value) ?? [];
  if (name === "" || isRandom(name)) return false;
  if (/[([<]/.test(after)) return !isRandom(rest) || /[)\]>]/.test(rest);
  return /^[A-Za-z_$]/.test(rest) && !rest.split(/\W+/).some(isRandom) && !/^[A-Za-z]+\d{2,}\W?$/.test(rest);
}

/** Names and measures that mix letters and digits. */
const TERM = new RegExp(
  `^${anyOf(String.raw`(?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|[hrep]s|ed|x|ipv|u?int|float|tls|ssl|http|rfc|iso|cve|python|node|java|win|log|ec|s|k|i|fido|pkcs|bip|auth|gpt|hmac-?sha)-?v?\d+[a-z]{0,3}(?:[-_./][\w.-]*)?
  v?\d+(?:\.[\dx]+)+\S* \d+(?:[-/]\d+)*-?[a-z]{1,10} [a-z]{2,10}-\d{1,6} \d{4}-\d\d-\d\d\S* #\d+ 1password L\d+(?:-L?\d+)?`)}$`,
  "i",
);

/** Could be a password that a person chose or a program made, and is no ordinary word, name or number. */
export function isPasswordLike(value: string): boolean {
  if (value.length < 6 || /[^!-~]/.test(value) || isPlaceholder(value) || isLocation(value) || isCode(value))
    return false;
  if (isRandom(value)) return !/^(?:sha|hmac|pbkdf|aes|\d{4}-\d\d-)/i.test(value);
  if (TERM.test(value) || !/[a-z]/i.test(value) || /[=()[\]{}<>/]|^-|^(?:new_?|old_?)?password\d$/.test(value))
    return false;
  if (/^[a-z\d]+(?:_[a-z\d]+)+$|^[A-Z\d]+(?:_[A-Z\d]+)+$/.test(value)) return false;
  return /\d|[a-z][!@#$%^&*]+[a-z]/i.test(value);
}

/** Has both cases, a digit and a sign, as password policies demand. */
export const isStrongPassword = (value: string): boolean =>
  [/[a-z]/, /[A-Z]/, /\d/, /[!#$%&*@]/].every((kind) => kind.test(value)) && isPasswordLike(value);

/** Long and random, as keys and tokens are. */
export const isKeyLike = (value: string, length = 16): boolean =>
  value.length >= length &&
  !/[^!-~]/.test(value) &&
  !isPlaceholder(value) &&
  !isLocation(value) &&
  !isCode(value) &&
  (isRandom(value) || (value.match(/[A-Za-z0-9]{16,}/g) ?? []).some(isRandom));

/** A conversion that code puts around a literal, up to its opening quote. */
export const WRAPPER = String.raw`(?:\[\]byte|Buffer\.from|String::from|SecretStr|Some|Encoding\.\w{1,8}\.GetBytes|new TextEncoder\(\)\.encode)\((?=["'])`;

export interface Value {
  text: string;
  span: Span;
  quoted: boolean;
}

/** A value is judged by this many characters, which bounds the work at each place where one may stand. */
const JUDGED = 200;
const OPENING = /(?:[bfru@](?=["']))?("""|'''|\\{0,3}["'`]|[“‘«「])/y;
const CLOSING: Record<string, string> = { "“": "”", "‘": "’", "«": "»", "「": "」" };
const MAX_QUOTED = 1024;
/** White space and quotes end a bare value, and so do the next field of a list and text in a script without spaces. */
const ENDS = String.raw`[\s"${"`"}\u2e80-\ud7ff\uff00-\uffef”»]|'(?!\w)|\\[nr"']|</|<br|[&;,][A-Za-z_][\w ]{0,24}=|&&`;
const BARE_END = new RegExp(ENDS);
const FAR_END = new RegExp(`${ENDS}|$`, "g");

/** The quoted text or the word that starts at `at`, without the punctuation after it. */
export function valueAt(text: string, at: number): Value | undefined {
  OPENING.lastIndex = at;
  const quote = OPENING.exec(text)?.[1];
  const start = quote ? OPENING.lastIndex : at;
  if (quote) {
    const line = text.slice(start, start + MAX_QUOTED).split("\n", 1)[0] as string;
    const closing = CLOSING[quote] ?? quote;
    let end = line.indexOf(closing);
    while (end > 0 && line[end - 1] === "\\" && line.includes(closing, end + 1)) end = line.indexOf(closing, end + 1);
    if (end >= 0) return end > 0 ? { text: line.slice(0, end), span: [start, start + end], quoted: true } : undefined;
  }
  const near = text.slice(start, start + JUDGED);
  const whole = near.slice(0, BARE_END.exec(near)?.index);
  let length = whole.length;
  while (length > 0 && ",;.:)]}|?\\".includes(whole[length - 1] as string)) length--;
  if (whole.endsWith("**", length)) length -= 2;
  // A bracket that the value itself opened is part of it.
  if (/^[)\]}]/.test(whole.slice(length)) && /[([{]/.test(whole)) length++;
  if (length <= 0) return undefined;
  if (whole.length < JUDGED) return { text: whole.slice(0, length), span: [start, start + length], quoted: false };
  return {
    text: whole,
    quoted: false,
    // Only a value that is masked is read to its end.
    get span(): Span {
      FAR_END.lastIndex = start;
      return [start, FAR_END.exec(text)?.index ?? text.length];
    },
  };
}
