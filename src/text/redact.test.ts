import fc from "fast-check";
import { expect, test } from "vitest";
import { fill, leaks, readForms } from "../../test/support/redaction/forms.js";
import { turnSource } from "../memory/sources.js";
import { MAX_SOURCE_BYTES } from "../model/fields.js";
import { clipBytes } from "./clip.js";
import { maskingNote, redact, redactingWith, secretsIn } from "./redact.js";
import { MaskedValues } from "./secrets/masked-values.js";

// Assembled, so that no scanner takes this file for a leak.
const body = "a1B2c3D4e5".repeat(4);
const TOKENS = [
  ...["ghp_", "github_pat_", "sk-", "sk-ant-api03-", "sk_live_", "xoxb-", "glpat-", "npm_", "hf_", "AIza"].map(
    (prefix) => prefix + body,
  ),
  `cxt_${body}x-_`,
  `AKIA${"Q7".repeat(8)}`,
  `eyJ${body}.${body}.${body}`,
];

test.each([
  ["a <private>b</private> c", "a [REDACTED] c"],
  ["a <PRIVATE>b\nb</Private> c <private>d</private>", "a [REDACTED] c [REDACTED]"],
  ["a <private>b <private>c</private> d</private> e", "a [REDACTED] e"],
  ["a <private>b and all the rest", "a [REDACTED]"],
  ['a <private reason="x">b</private >', "a [REDACTED]"],
  ["postgres://app:p@ss@db.example.com/x", "postgres://app:[REDACTED]@db.example.com/x"],
  ["Authorization: Basic dXNlcjpwYXNz", "Authorization: Basic [REDACTED]"],
  ["DB_PASSWORD=swordfish make", "DB_PASSWORD=[REDACTED] make"],
  ['{"api_key": "abcdefgh"}', '{"api_key": "[REDACTED]"}'],
  [String.raw`"{\"secret\":\"abcdefgh\"}"`, String.raw`"{\"secret\":\"[REDACTED]\"}"`],
  ["aws_secret_access_key = wJalr7/K7MDENG", "aws_secret_access_key = [REDACTED]"],
  [`x\n-----BEGIN RSA PRIVATE KEY-----\n${body}\n-----END RSA PRIVATE KEY-----\ny`, "x\n[REDACTED]\ny"],
  [`-----BEGIN OPENSSH PRIVATE KEY-----\n${body}`, "[REDACTED]"],
  [`-----BEGIN PRIVATE KEY-----\n${body}\nwas cut off there`, "[REDACTED]\nwas cut off there"],
  [`"-----BEGIN PRIVATE KEY-----\\n${body}\\nAb==\\n-----END PRIVATE KEY-----\\n",`, '"[REDACTED]\\n",'],
  ["SECRET_KEY='my-own-secret-key'", "SECRET_KEY='[REDACTED]'"],
  ["mysql -uroot -phunter22 shop", "mysql -uroot -p[REDACTED] shop"],
  ["curl -u admin:hunter22 https://h", "curl -u admin:[REDACTED] https://h"],
  ["Server=h;Pwd=hunter22;Encrypt=true", "Server=h;Pwd=[REDACTED];Encrypt=true"],
  ["the password is hunter22, so type hunter22.", "the password is [REDACTED], so type [REDACTED]."],
  ["数据库密码是hunter22，别提交", "数据库密码是[REDACTED]，别提交"],
  ["POSTGRES_PASSWORD=postgres starts postgres", "POSTGRES_PASSWORD=[REDACTED] starts postgres"],
  ["the `<private>` tag hides <private>this", "the `<private>` tag hides [REDACTED]"],
])("%j", (text, expected) => {
  expect(redact(text)).toBe(expected);
});

test.each([
  "jwt.sign({ id, roles: [\"a\", \"b\"] }, '«keyboardcat»', { expiresIn: '1h' })",
  'hmac.new(b"«wh00k-sign1ng»", body, hashlib.sha256)',
  'hmac.New(sha256.New, []byte("«signing words»"))',
  "bcrypt.hash('«Seed#User1»', 10)",
  'mysqli_connect("localhost", "root", "«phpPass1»", "shop");',
  'smtp.PlainAuth("", "me@example.com", "«g0Smtp!pw»", host)',
  "require('twilio')(sid, '«8476fefbc726»')",
  'ssh.connect("10.0.0.2", 22, "pi", "«p4ramiko»")',
  'var jwtKey = []byte("«my_secret_key_91»")',
  "await page.getByLabel('Password').fill('«Pl4ywright!»');",
  "INSERT INTO users (at, password, city) VALUES (now(), '«seeded123»', 'Area51x'), (0, '«other one»', 'Rome');",
  "kind: Secret\nmetadata:\n  name: smtp2\ndata:\n  mail: «czNjcjN0»\ntype: Opaque\n---\nkind: ConfigMap\ndata:\n  level: debug",
  "data:\n  dsn: «bXlzcWw6»\nkind: Secret\nmetadata:\n  name: database",
  'variable "db_password" {\n  type = string\n  default = "«tfDefault99»"\n}',
  'aws ssm put-parameter --name /prod/db/password --value "«Ssm#Val9»"',
  'dotnet user-secrets set "Db:Password" "«D0tnet!pw»"',
  "mc alias set local http://localhost:9000 minio «m1nioS3cret»",
  "wpa_passphrase HomeNet «wpaHome2019»",
  "snyk auth «987dfb1e-fc6c-0641-9ea6-7fe333ea04ed»",
  "user=sa;password={«Sq;l2024x»}",
  "HASH_SALT=«Qd1chXBjmgcQFvAxOczC»",
  "KEYSTORE_PASSPHRASE=«open the pod bay»",
  "MAPBOX=«sk.eyJ1IjoibWUifQ.o1XpuzL2Tknq»",
  "https://mainnet.infura.io/v3/«a9e5239594f017d89e9a3a55»",
  "wandb login «def7642103f7895feff416b4»",
  "you'll need the password, it's «Orange77!»",
  "Wi-Fi key: «Guest2024!»",
  "try «Spring2025!» for the password",
  "sign in as demo@example.com with «D3mo!acct»",
  "测试账号：test01 / «Test@1234»",
  "identifiants : marie / «paris2024»",
  "cambié la contraseña a «Nueva#2025»",
])("masks just what is marked in %j", (marked) => {
  expect(redact(marked.replace(/[«»]/g, ""))).toBe(marked.replace(/«.*?»/g, "[REDACTED]"));
});

test.each([
  "a stray </private> tag, and private fields",
  "const token = getToken(user); password: string; if (token === other) {}",
  "API_KEY=$API_KEY and secret: process.env.SECRET2",
  "see task-force-planning-and-coordination-2026 and sk-learn",
  "commit 9fceb02d0ae598e95dc970b74767f19372d61af8 at http://localhost:3000/@scope/pkg",
  "the bearer of bad news; max_tokens: 100000",
  "Wrap it in a <private> tag, and go on.",
  "The file starts with -----BEGIN RSA PRIVATE KEY----- and ssh refuses it.",
  "vehicle = models.OneToOneField(",
  "PASS: startapp succeeded with trailing slash",
  'jwt.sign({ id, role: "admin" }, SECRET)',
  'jwt.decode(token, key, "HS256")',
  'hmac.new(key, b"message body", "sha256")',
  "INSERT INTO users (name, password, city) VALUES ('user123', ?, 'Area51x');",
  "kind: Secret\nstringData:\n  url: {{ .Values.url }}",
  'variable "db_password" {\n  type = string\n}\nvariable "region" {\n  default = "eu-west-1"\n}',
  "gpg --recv-keys 3B4FE6ACC0B21F32",
  "ssh -i ~/.ssh/deploy_key ubuntu@10.0.0.4",
  "la contraseña para PostgreSQL16 está en el vault",
  "Benutzer können Windows10 / Windows11 verwenden",
  ...readForms("forms").harmless,
])("leaves alone %j", (text) => {
  expect(redact(text)).toBe(text);
});

test("a token or a private span is gone wherever it stands, and a second pass changes nothing", () => {
  const secret = fc.constantFrom(...TOKENS, `<private>${body}</private>`, `<private>${body}`, `token=${body}`);
  const gap = fc.constantFrom(" ", "\n", '"', "(", "密");
  fc.assert(
    fc.property(fc.string(), gap, secret, gap, fc.string(), (...parts) => {
      const once = redact(parts.join(""));
      expect(once).not.toMatch(/a1B2c3|Q7Q7/);
      expect(redact(once)).toBe(once);
    }),
    { seed: 17, numRuns: 1000 },
  );
});

test.each(["forms", "more-forms"])("of the secrets in %s, with any values, at least 97% are masked", (name) => {
  const { secrets, harmless } = readForms(name);
  const filled = secrets.flatMap((form, at) => [1, 2, 3, 4, 5].map((round) => fill(form, round * 7919 + at)));
  const leaked = filled.filter(({ text, values }) => leaks(redact(text), values));
  expect(leaked.length / filled.length, JSON.stringify(leaked)).toBeLessThan(0.03);
  const changed = harmless.filter((text) => redact(text) !== text);
  expect(changed.length / harmless.length, JSON.stringify(changed)).toBeLessThan(0.03);
});

test("only values go: the lines around a secret stay, and a second pass changes nothing", () => {
  const { secrets, harmless } = readForms("forms");
  const line = fc.constantFrom(...harmless);
  fc.assert(
    fc.property(line, fc.constantFrom(...secrets), fc.nat(), line, (before, form, seed, after) => {
      const once = redact(`${before}\n${fill(form, seed).text}\n${after}`);
      expect(once.startsWith(`${before}\n`) && once.endsWith(`\n${after}`), once).toBe(true);
      expect(redact(once)).toBe(once);
    }),
    { seed: 17, numRuns: 1000 },
  );
});

test("a session's hashes find a value wherever it stands, and hold nothing of it", () => {
  const key = () => Buffer.alloc(32, 7);
  fc.assert(
    fc.property(fc.nat(), fc.string(), fc.string(), (seed, before, after) => {
      const { text, values } = fill("DB_PASS={PASSWORD}", seed);
      const learnt = new MaskedValues(key);
      for (const value of secretsIn(text)) learnt.add(value);
      const stored = JSON.stringify(learnt.hashes);
      const repeated = redactingWith(new MaskedValues(key, JSON.parse(stored)), () =>
        redact(before + values[0] + after),
      );
      expect(leaks(stored + repeated, values)).toBe(false);
      expect(new MaskedValues(() => Buffer.alloc(32, 8), learnt.hashes).find(text)).toEqual([]);
    }),
    { seed: 17 },
  );
});

test("the note counts new masks only", () => {
  expect(maskingNote("DB_PASS=hunter22", "a <private>b</private>")).toMatch(/^2 secrets/);
  expect(maskingNote("DB_PASS=[REDACTED]", undefined)).toBeUndefined();
});

test("a turn is redacted before it is cut", () => {
  const text = `${"x ".repeat(MAX_SOURCE_BYTES / 4 - 8)}${TOKENS[0]} and ${"more ".repeat(MAX_SOURCE_BYTES / 8)}`;
  const { content } = turnSource({ session_id: "s", author: "user", text });
  expect(content).toContain("x [REDACTED] a\n[…]\n");
});

test("clipping gives the longest well-formed start that fits", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), fc.nat(30), (text, max) => {
      const clipped = clipBytes(text, max);
      const next = [...text.slice(clipped.length)][0];
      expect(text.startsWith(clipped) && clipped.isWellFormed() && Buffer.byteLength(clipped) <= max).toBe(true);
      if (next) expect(Buffer.byteLength(clipped + next)).toBeGreaterThan(max);
    }),
  );
});
