import fc from "fast-check";
import { expect, test } from "vitest";
import { turnSource } from "../memory/sources.js";
import { MAX_SOURCE_BYTES } from "../model/fields.js";
import { clipBytes } from "./clip.js";
import { redact } from "./redact.js";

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
])("%j", (text, expected) => {
  expect(redact(text)).toBe(expected);
});

test.each([
  "a stray </private> tag, and private fields",
  "const token = getToken(user); password: string; if (token === other) {}",
  "API_KEY=$API_KEY and secret: process.env.SECRET2",
  "see task-force-planning-and-coordination-2026 and sk-learn",
  "commit 9fceb02d0ae598e95dc970b74767f19372d61af8 at http://localhost:3000/@scope/pkg",
  "the bearer of bad news; max_tokens: 100000",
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
    { numRuns: 1000 },
  );
});

test("a turn is redacted before it is cut", () => {
  const text = `${"x ".repeat(MAX_SOURCE_BYTES / 2 - 6)}${TOKENS[0]} and more`;
  const { content } = turnSource({ session_id: "s", author: "user", text });
  expect(content.slice(-12)).toBe("[REDACTED] a");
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
