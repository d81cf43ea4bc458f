export const MASK = "[REDACTED]";
const PRIVATE_TAG = /<\s{0,8}(\/?)\s{0,8}private(?:\s[^<>]{0,200})?>/gi;

// Every pattern starts at a fixed prefix and has bounded look-around, so the time is linear in the text.
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----[\s\S]*?(?:-----END [A-Z ]{0,40}-----|$)/g;
const KNOWN_TOKEN = new RegExp(
  `(?<![A-Za-z0-9])(?:${[
    "(?:AKIA|ASIA)[A-Z0-9]{16}",
    String.raw`(?:gh[pousr]|github_pat)_\w{20,}`,
    String.raw`(?:glpat|xox[abeprs]|xapp|pypi)-(?=[\w-]{0,100}\d)[\w-]{16,}`,
    String.raw`sk-(?:(?:ant|proj|or)-|(?=[\w-]{0,100}\d)|(?=[A-Za-z]{20}))[\w-]{20,}`,
    "(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}",
    String.raw`cxt_[\w-]{43}`,
    "(?:npm|hf)_[A-Za-z0-9]{30,}",
    String.raw`(?:AIza|ya29\.)[\w-]{30,}`,
    String.raw`SG\.[\w-]{16,64}\.[\w-]{16,}`,
    String.raw`(?<![_-])eyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*`,
    String.raw`https://hooks\.slack\.com/services/[\w/]{20,}`,
  ].join("|")})`,
  "g",
);
const URL_PASSWORD = /(:\/\/[^\s:/@]{0,128}:)[^\s/]{1,256}(?=@[\w[])/g;
const AUTHORIZATION =
  /\b(authorization["']?\s{0,4}[:=]\s{0,4}["']?(?:bearer|basic|token) +(?=[\w.~+/=-]{8})|bearer +(?=[\w.~+/=-]{20})(?=\S{0,100}\d))[\w.~+/=-]+/gi;
const ASSIGNMENT =
  /(passw(?:or)?d|passphrase|secret|token|(?:api|access|private|secret|account)[_-]?key)(\\?["']?[ \t]{0,4}[:=][ \t]{0,4})(?:(\\?["'`])([^\n"'`]{1,512}?)\3|([^\s"'`,;&]{1,512}))/gi;

/** Tells `token = "a1b2c3"` from `token = getToken()`, `password: string` and `secret: $NAME`. */
function isLiteral(value: string, separator: string, quoted: boolean): boolean {
  if (value.length < 6 || /^[$<{%[*=]/.test(value)) return false;
  if (quoted) return !/\s/.test(value) || /\d/.test(value);
  if (/^[a-z_.]+\d{0,2}[([]|^[a-z_]+(\.\w+)+\W*$/i.test(value)) return false;
  return separator === "=" || /\d/.test(value);
}

function maskAssignment(whole: string, key: string, separator: string, quote = "", quoted = "", bare = ""): string {
  return isLiteral(quoted || bare, separator, quote !== "") ? `${key}${separator}${quote}${MASK}${quote}` : whole;
}

/** Tags may nest. An unclosed one hides the rest, and a stray closing one is only text. */
function hidePrivate(text: string): string {
  let visible = "";
  let from = 0;
  let depth = 0;
  for (const tag of text.matchAll(PRIVATE_TAG)) {
    if (tag[1] !== "/") {
      if (depth++ === 0) visible += text.slice(from, tag.index) + MASK;
    } else if (depth > 0 && --depth === 0) from = tag.index + tag[0].length;
  }
  return depth > 0 ? visible : visible + text.slice(from);
}

/**
 * Hides `<private>` spans and common shapes of secrets. Call it on the whole text, before any truncation.
 * The result is also safe to store on both back ends: well formed, and without NUL.
 */
export function redact(text: string): string {
  return hidePrivate(text.toWellFormed().replaceAll("\0", ""))
    .replace(PRIVATE_KEY, MASK)
    .replace(KNOWN_TOKEN, MASK)
    .replace(URL_PASSWORD, `$1${MASK}`)
    .replace(AUTHORIZATION, `$1${MASK}`)
    .replace(ASSIGNMENT, maskAssignment);
}

/** Whether redaction left nothing worth keeping. */
export function isWhollyHidden(redacted: string): boolean {
  return redacted.replaceAll(MASK, "").trim() === "";
}
