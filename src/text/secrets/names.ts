// What a name says about the value that goes with it.
import { anyOf } from "./values.js";

/**
 * A `password` may be any word. A `secret` is masked unless it reads as a name, and a `key` only when it is long and
 * random, because most things called key, token or session are none.
 */
export type Kind = "password" | "secret" | "key";

const FOREIGN_PASSWORD = String.raw`contrase[ñn]a (?<![a-z])clave(?![a-z]) senha palavra-passe mot\sde\spasse (?<![a-z])mdp(?![a-z]) kennwort wachtwoord has[łl]o l[öo]senord [şs]ifre(?:si|m)? parola heslo
  mật\skhẩu kata\ssandi парол[ьяюе]м? 密码 密碼 口令 パスワード 비밀번호 암호 पासवर्ड كلمة\s(?:المرور|السر)`;
const FOREIGN_KEY = `(?<![a-z])(?:chave|chiave|cl[ée])(?![a-z]) jeton schl[üu]ssel segredo ключ токен секрет 密钥 秘钥 密鑰 金鑰 令牌 キー トークン シークレット 토큰 키`;

/** Found anywhere in a text. The name around it then decides. */
export const KEYWORD = new RegExp(
  `pass|pw|psk|secret|token|key|auth|cred|sig|salt|sess|sid|pin|pat(?![a-z])|bearer|jwt|otp|mnemonic|phrase|login|(${anyOf(FOREIGN_PASSWORD)})|(${anyOf(FOREIGN_KEY)})`,
  "gi",
);

const whole = (words: string): RegExp => new RegExp(`^${anyOf(words)}$`);
const PASSWORD = whole(
  String.raw`\w*pass(?:word|wd|wort|phrase|code) (?:db|pg|bind|sql|mysql|redis|mail|ftp|ldap|wifi|vpn|ssh|smtp|admin|root|user|require|store|key|src|dest)?(?:pass|pwd?) psk masterauth mnemonic`,
);
const SECRET = whole(String.raw`\w*secret (?:api|access|secret|private|master|app|auth)key (?:api|auth|access)token`);
const KEY = whole(
  String.raw`\w*token \w*keys? tokens secrets auth authorization creds? credentials? sig signature salt session \w*sess(?:ion)?id sid pat bearer jwt t?otp login`,
);
/** Before "key" or "token", these make it a credential. */
const GRANTS = whole(
  "api access secret private master app auth encryption signing account license licence client admin bot refresh bearer service shared subscription deploy jwt hmac aes",
);
/** Before them, these make it none. */
const PLAIN = whole(
  `public pub publishable primary foreign cache sort partition idempotency object row hash range routing lookup storage s3 page next continuation
  cursor sync cancellation eos bos pad unk mask sep cls max min unexpected invalid gpg recv receive host site dedupe?`,
);
const NOT_A_PASS = whole(
  "first second third last next multi single one two render low high band by will should must tests? all compiler forward backward",
);
/** After the keyword, these name something about the secret. */
const ABOUT = whole(
  `file path dir url uri endpoint name names id ids arn ref length len size count limit type field label prompt policy regex pattern header prefix env var
  stdin ttl timeout expiry expires expiration at algorithm alg version hasher hashers validators format mode method provider fingerprint sha commit digest error`,
);
const VARIANT = whole(
  String.raw`\d+ prod production dev test staging stage live local old new base value data plain confirm confirmation b64 hex str string`,
);

function kindOfWord(word: string, before: string, name: string): Kind | undefined {
  if (word === "pass" && NOT_A_PASS.test(before)) return undefined;
  if (PASSWORD.test(word) || (word === "pin" && before !== "gpio" && before !== "led")) return "password";
  if (word === "key" && /^(?:wifi|fi|wlan|wpa)$/.test(before)) return "password";
  if (SECRET.test(word)) return /^(?:existing|pull|tls)$/.test(before) ? "key" : "secret";
  if (!KEY.test(word) || (PLAIN.test(before) && word !== "salt")) return undefined;
  const grants = /^(?:key|token)$/.test(word) && GRANTS.test(before);
  return grants || (/^(?:token|auth|credentials?|creds)$/.test(word) && !/[a-z]/.test(name)) ? "secret" : "key";
}

/** The kind of secret that a name such as `DB_PASS`, `clientSecret` or `--api-key` announces, if any. */
export function kindOf(name: string): Kind | undefined {
  const words = (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? []).map((word) => word.toLowerCase());
  let qualified = false;
  for (let at = words.length - 1; at >= 0; at--) {
    const word = words[at] as string;
    if (word === "id" && /^(?:session|secret)$/.test(words[at - 1] ?? "")) return "key";
    const kind = kindOfWord(word, words[at - 1] ?? "", name);
    if (kind) return qualified ? "key" : kind;
    if (ABOUT.test(word)) return undefined;
    qualified ||= !VARIANT.test(word);
  }
  return undefined;
}
