import { expect, test } from "vitest";
import { prose, syncedText } from "./fields.js";

const PIECES = [
  "://:a@b",
  "token=abcdef ",
  "<private>",
  "</private>",
  "[REDACTED]",
  "Bearer ",
  "secret: '",
  "a1",
  "\0",
  " ",
  "é",
  "\ud800",
  "@",
  "/",
  '"',
];

test("whatever a caller may send is admitted by sync, on every machine along the way", () => {
  let seed = 13;
  const below = (bound) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % bound;
  };
  let grown = 0;
  for (let round = 0; round < 2000; round++) {
    const sent = Array.from({ length: 1 + below(30) }, () => PIECES[below(below(2) ? PIECES.length : 2)]).join("");
    const limit = Buffer.byteLength(sent);
    const stored = prose(limit).safeParse(sent).data;
    if (stored === undefined) continue;
    if (stored.length > limit) grown++;
    const synced = syncedText(limit);
    expect(synced.safeParse(synced.safeParse(stored).data).success, JSON.stringify(sent)).toBe(true);
  }
  expect(grown).toBeGreaterThan(100);
});

test("sync refuses what no caller could have sent", () => {
  for (const text of [" ", "x".repeat(101), "[REDACTED]".repeat(41)])
    expect(syncedText(100).safeParse(text).success).toBe(false);
});
