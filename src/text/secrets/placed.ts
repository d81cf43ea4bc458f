// Secrets that their place gives away: in an address, or among the arguments of a program that takes one.
import {
  anyOf,
  isCode,
  isKeyLike,
  isLocation,
  isPasswordLike,
  isPlaceholder,
  isRandom,
  isStrongPassword,
  type Span,
  valueAt,
} from "./values.js";

interface Place {
  /** A cheap test of the whole text. */
  hint: RegExp;
  /** The secret is its first group or, without one, the value that follows the match. */
  pattern: RegExp;
  accepts?(value: string): boolean;
}

const place = (hint: RegExp, source: string, accepts?: Place["accepts"]): Place => ({
  hint,
  pattern: new RegExp(source, "dg"),
  accepts,
});
/** The rest of one command, up to an argument. */
const ARGS = String.raw`(?:[^\n|;&]|\\\n){0,200}?\s`;
function command(programs: string, option: string, accepts?: Place["accepts"]): Place {
  const program = String.raw`\b${anyOf(programs)}\b`;
  return place(new RegExp(program), program + ARGS + option, accepts);
}
const isGiven = (value: string): boolean =>
  !/^(?:-|pass(?:word)?$|pwd$|secret$|token$)/i.test(value) && !isPlaceholder(value);
const FOREIGN_ACCOUNT = anyOf(
  "[Uu]su[aá]rio [Cc]redencia(?:les|is) [Bb]enutzer [Zz]ugangsdaten [Ii]dentifiants [Uu]tilisateur [账帐][号户] 用户名 アカウント ログイン",
);
const USER = String.raw`[^\s:/@"']{0,128}`;
const STRING = String.raw`["'][^"'\n]{1,100}["']`;

const PLACES: Place[] = [
  place(/:\/\//, String.raw`://[^\s:/"']{0,128}:(?!\d{1,5}[/?#])([^\s"]{1,256}?)@(?![^\s/"',]{0,128}@)(?=[\w[$<{])`),
  place(/:\/\//, String.raw`://([\w-]{16,256})(?::[\w-]{0,16})?@`, isRandom),
  place(/@(?:tcp|unix)\(/, String.raw`\w:([^\s:]{1,128})@(?:tcp|unix)\(`),
  place(/@[a-z]/, String.raw`(?:^|[\s="'])[\w.-]{1,32}:([^\s:/@]{6,64})@[a-z][\w.-]`, isPasswordLike),
  place(/sqlplus|jdbc:oracle/, String.raw`(?:sqlplus |thin:)\w{1,32}/([^\s@]{1,64})@`),
  place(/hook/, String.raw`hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{20,})`),
  place(
    /hook/i,
    String.raw`https://[\w.-]{1,100}/(?:[\w@-]{1,80}/){0,4}?\w{0,12}[Hh]ooks?\w{0,2}/(?:[\w@-]{1,80}/){0,4}([\w-]{20,})`,
    isRandom,
  ),
  // These services take their key as a part of the path.
  place(
    /alchemy|infura|quiknode|exchangerate-api/,
    String.raw`(?:alchemy(?:api)?\.(?:com|io)|infura\.io|quiknode\.pro|exchangerate-api\.com)/(?:(?:ws/)?v\d/)?([\w-]{20,})`,
    isKeyLike,
  ),
  place(/ookie/, String.raw`(?<=[Cc]ookie["']?[: ][^\n]{0,300})\b(?!_ga)[\w.-]{1,40}=([^\s;"']{16,})`, isKeyLike),
  command("curl wget", `(?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])["']?${USER}:`),
  command("curl", String.raw`(?:-u ?|--user[ =])["']?([\w-]{16,256}):`, isRandom),
  command("https? xh", `(?:-a|--auth)[ =]["']?${USER}:`),
  command("mysql mysqldump mysqladmin mysqlsh mariadb mariadb-dump 7z 7za unrar rar", "-p(?=\\S)"),
  command("mysql mysqldump mariadb", "-p ", isPasswordLike),
  place(/sshpass/, String.raw`\bsshpass\s+-p\s*`),
  command(
    "login mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh cypher-shell",
    "-p ",
    (value) => isGiven(value) && !/^[\d:]{1,11}$/.test(value),
  ),
  command("redis-cli valkey-cli", "-a "),
  command("sqlcmd bcp zip unzip ipmitool mosquitto_pub mosquitto_sub", "-P ?"),
  command("ldapsearch ldapadd ldapmodify ldapwhoami add-generic-password", "-w "),
  command("ssh-keygen", "-[NP] "),
  command("openssl", "(?:-k |pass:)"),
  command("smbclient", String.raw`-U ?[^\s%]{1,64}%`),
  command("lftp", String.raw`-u [^\s,]{1,64},`),
  place(
    /htpasswd/,
    String.raw`\bhtpasswd (?:-\w+ ){0,3}?-\w{0,4}b\w{0,4} (?:\S{1,100} ){1,2}(?=\S+(?:\s*$|\s*[\n|>;&]))`,
  ),
  place(/rabbitmqctl/, String.raw`\brabbitmqctl (?:add_user|change_password) \S{1,64} `),
  place(/user-secrets/, String.raw`\buser-secrets set \S{1,100} `, isPasswordLike),
  place(/wpa_passphrase/, String.raw`\bwpa_passphrase (?:${STRING}|[\w.-]{1,32}) `, isPasswordLike),
  // A connection string puts braces around a value that holds a semicolon.
  place(
    /=\{/,
    String.raw`;(?:[Pp]assword|PWD|[Pp]wd)=\{([^{}\n]{1,128})\}`,
    (value) => /[;!@#%&]/.test(value) || isPasswordLike(value),
  ),
  place(/mc alias/, String.raw`\bmc alias set (?:\S{1,200} ){3}`),
  place(/ login | auth /, "(?:(?:vault|wandb|cargo) login|snyk auth) ", isKeyLike),
  place(/secret set/, String.raw`\bsecret set${ARGS}(?:-b|--body|--value)[ =]`),
  place(/secret/, String.raw`--secret-string[ =]|create secret${ARGS}--from-literal=[\w.-]{1,64}=`, isPasswordLike),
  place(/chpasswd/, String.raw`\becho ["']?\w{1,32}:([^\s"']{1,128})["']? ?\| ?(?:sudo )?chpasswd`),
  place(
    /sudo -S|-stdin|--with-token/,
    String.raw`\b(?:echo|printf) (?:-n )?["']?([^\s"']{1,256})["']? ?\|[^\n|]{0,120}?(?:sudo -S|-stdin|--with-token)`,
  ),
  place(/SecureString/, `ConvertTo-SecureString (?:-String )?(?=["'])`),
  place(
    /identified/i,
    String.raw`(?:IDENTIFIED|identified) (?:(?:WITH|with) \w{1,40} )?(?:BY (?:PASSWORD )?|by (?='))`,
  ),
  place(
    /[Aa]uth|login|Credential|getConnection/,
    String.raw`(?:[Aa]uth ?=? ?|login|authenticate|Credentials?|getConnection)\((?:(?:${STRING}|\w{1,32}), ?){1,2}(?=${STRING}\))`,
    isPasswordLike,
  ),
  // A host and a user come first.
  place(/onnect\(/, String.raw`[Cc]onnect\((?:(?:${STRING}|\w{1,32}), ?){2,3}(?=${STRING}\))`, isPasswordLike),
  // Whatever the program, a port or a path is not random.
  place(
    / [-/][pP]/,
    " (?:-[pP] |/p:)",
    (value) => isStrongPassword(value) || (isPasswordLike(value) && /[A-Z]/.test(value) && isRandom(value)),
  ),
  command("auth login", "-[tk] ", isKeyLike),
  place(/:5432:/, String.raw`:5432:[\w*-]{1,64}:[\w-]{1,64}:`),
  // Beside a user's name, a word with both cases, a digit and a sign.
  place(
    new RegExp(`user|admin|root|account|(?:log|sign) ?in|${FOREIGN_ACCOUNT}`, "i"),
    String.raw`(?:\b(?:[Uu]ser(?:name)?|[Aa]dmin|root|[Aa]ccount|(?:[Ll]og|[Ss]ign) ?in as)\b|${FOREIGN_ACCOUNT})[^\n]{0,60}?[ /:](?=[\w!#$%&*@-]{8,40}(?:[\s,，。]|\.?$))`,
    isStrongPassword,
  ),
  // "Log in with admin / …".
  place(
    /log ?in|cred|sign in/i,
    String.raw`\b(?:[Ll]og ?in|[Cc]reds|[Cc]redentials|[Ss]ign in)\b[^\n/]{0,40}?[ :][\w.@+-]{2,64}(?: ?/ ?|:)`,
    isPasswordLike,
  ),
  place(new RegExp(FOREIGN_ACCOUNT), String.raw`${FOREIGN_ACCOUNT} ?[:：是は] ?[\w.@+-]{2,64} / `, isPasswordLike),
];

const ANY_HINT = new RegExp(PLACES.map(({ hint }) => hint.source).join("|"), "i");

export function placedSecrets(text: string): Span[] {
  const spans: Span[] = [];
  if (!ANY_HINT.test(text)) return spans;
  for (const { hint, pattern, accepts = isGiven } of PLACES) {
    if (!hint.test(text)) continue;
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const group = match.indices?.[1];
      const value = group ? { text: match[1] as string, span: group } : valueAt(text, pattern.lastIndex);
      if (!value || !accepts(value.text) || (!group && (isLocation(value.text) || isCode(value.text)))) continue;
      const { span } = value;
      spans.push(span);
      pattern.lastIndex = Math.max(pattern.lastIndex, span[1]);
    }
  }
  return spans;
}
