// Secrets that code passes by position, so that no name stands beside them.
import { kindOf } from "./names.js";
import { anyOf, isLocation, isPasswordLike, isPlaceholder, type Span, type Value, valueAt, WRAPPER } from "./values.js";

/** For each position of an argument, from the first, the functions that take a secret there. */
const TAKERS = [
  String.raw`(?:bcrypt\w{0,2}|argon2|BCrypt)\.(?:hash|compare|check|Generate)\w{0,12} bcrypt Hash::make password_hash generate_password_hash
  hmac\.new HMAC(?:256|384|512) hmacShaKeyFor SecretKeySpec SymmetricSecurityKey SignedString Fernet cookieParser`,
  String.raw`(?:jwt|JWT)(?:\.|::)(?:sign|verify|encode|decode) createHmac hmac\.New [Tt]wilio(?:["']\))? Hmac(?:SHA\d{1,3}|MD5) AES\.(?:en|de)crypt WiFi\.(?:begin|softAP)`,
  "Sequelize PDO mysqli mysqli?_connect hash_hmac PlainAuth create_(?:super)?user (?:createUser|signIn)WithEmailAndPassword",
];
const CALL = new RegExp(String.raw`\b(?:${TAKERS.map((names) => `(${anyOf(names)})`).join("|")})\(\s{0,40}`, "g");
const REACH = 400;
const PIECE = /"[^"\n]*"|'[^'\n]*'|`[^`]*`|[()[\]{}]|,\s*/g;
const WRAPPED = new RegExp(`^${WRAPPER}`);
const ALGORITHM = /^(?:[HREP]S\d{3}|sha-?\d+|md5)$/i;

const isLiteral = (value: Value | undefined): value is Value =>
  value?.quoted === true && value.text.length >= 4 && !isPlaceholder(value.text) && !isLocation(value.text);

/** Where the argument at `position` starts, in a text that starts with the first. */
function argumentAt(list: string, position: number): number | undefined {
  if (position === 0) return 0;
  let [depth, passed] = [0, 0];
  for (const { 0: piece, index } of list.matchAll(PIECE)) {
    if ("([{".includes(piece)) depth++;
    else if (")]}".includes(piece) && --depth < 0) break;
    else if (depth === 0 && piece.startsWith(",") && ++passed === position) return index + piece.length;
  }
  return undefined;
}

/** A browser test finds the field for a password, and then types into it. */
const TYPED = /password[^\n()]{0,40}\){1,2}\s{0,40}(?:\.clear\(\))?\.(?:fill|type|send_?keys|setValue)\(/gi;
/** In SQL the list of columns says which of the values is a secret. */
const INSERT = /\(([\w\s,"`]{1,400})\)\s{0,40}VALUES\s{0,40}(?=\()/gi;
const ROW = /\s{0,40}\(\s{0,40}((?:'[^'\n]{0,200}'|\(\)|[^'()]){1,400})\),?/dy;

function insertedSecrets(text: string): Span[] {
  const spans: Span[] = [];
  for (const { 0: lead, 1: columns = "", index } of text.matchAll(INSERT)) {
    const secret = columns
      .split(",")
      .flatMap((name, at) => (/^(?:password|secret)$/.test(kindOf(name) ?? "") ? at : []));
    if (secret.length === 0) continue;
    ROW.lastIndex = index + lead.length;
    for (let row = ROW.exec(text); row; row = ROW.exec(text)) {
      for (const position of secret) {
        const at = argumentAt(row[1] as string, position);
        const value = at === undefined ? undefined : valueAt(text, (row.indices?.[1]?.[0] as number) + at);
        if (isLiteral(value)) spans.push(value.span);
      }
    }
  }
  return spans;
}

export function passedSecrets(text: string): Span[] {
  const spans = insertedSecrets(text);
  for (const call of text.matchAll(CALL)) {
    const from = call.index + call[0].length;
    const list = text.slice(from, from + REACH);
    const at = argumentAt(list, call.slice(1).findIndex(Boolean));
    if (at === undefined) continue;
    const value = valueAt(text, from + at + (WRAPPED.exec(list.slice(at))?.[0].length ?? 0));
    if (isLiteral(value) && !ALGORITHM.test(value.text)) spans.push(value.span);
  }
  for (const { 0: lead, index } of text.matchAll(TYPED)) {
    const value = valueAt(text, index + lead.length);
    if (value?.quoted && isPasswordLike(value.text)) spans.push(value.span);
  }
  return spans;
}
