import fc from "fast-check";
import { expect, test } from "vitest";
import vectors from "./fixtures/scope-vectors.json";
import { checkScopeId } from "./id.js";
import { scopeFromRemote } from "./remote.js";

test.each(vectors)("$remote", ({ remote, scope_id }) => {
  expect(scopeFromRemote(remote)).toBe(scope_id);
});

test("a stray percent sign leaves the rest of a path alone", () => {
  expect(scopeFromRemote("https://example.com/caf%C3%A9/100%仓库")).toBe("git:example.com/café/100%仓库");
});

test("any text gives a valid scope id or null", () => {
  const start = fc.constantFrom("", "https://", "git@", "ssh://h:", "a:b@", "https://example.com/");
  fc.assert(
    fc.property(start, fc.string({ unit: "binary" }), fc.string(), (...parts) => {
      const id = scopeFromRemote(parts.join(""));
      expect(id === null || checkScopeId(id) === id).toBe(true);
    }),
    { numRuns: 1000 },
  );
});

test("no part of a password survives, however it is written", () => {
  const piece = fc.constantFrom("SECRET", "@", ":", "/", "%40", "#", "?", "123", " ");
  const form = fc.constantFrom(
    "https://user:P@example.com/org/repo",
    "ssh://user:P@example.com:2222/org/repo",
    "user:P@example.com:org/repo",
  );
  fc.assert(
    fc.property(form, fc.array(piece, { minLength: 1, maxLength: 6 }), (template, pieces) => {
      expect(scopeFromRemote(template.replace("P", pieces.join(""))) ?? "").not.toMatch(/secret/i);
    }),
    { numRuns: 2000 },
  );
});
