import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, tempDir, tempHome, tempRepo, writeFiles } from "../../test/support/home.js";
import { writeBinding } from "./binding.js";
import { findCheckout } from "./checkout.js";
import { sha256 } from "./id.js";
import { Projects } from "./project.js";
import { MissingScopeError, resolveScope } from "./resolve.js";
import { lookAlikes } from "./similar.js";

const REMOTE = "git@example.com:org/repo.git";
const ID = "git:example.com/org/repo";
const scopeOf = (folder, ...rest) => resolveScope(findCheckout(folder), ...rest);

function worktreeOf(repo) {
  git(repo, "commit", "--allow-empty", "-m", "first");
  const worktree = join(tempDir(), "other tree");
  git(repo, "worktree", "add", "-q", worktree, "-b", "other");
  return worktree;
}

test("explicit beats a binding, which beats the remote, which beats the path", () => {
  const repo = tempRepo();
  expect(scopeOf(repo)).toEqual({ scope_id: `local:${sha256(repo)}`, rule: "path" });
  git(repo, "remote", "add", "origin", REMOTE);
  expect(scopeOf(repo)).toEqual({ scope_id: ID, rule: "remote" });
  writeBinding(findCheckout(repo), "stream");
  expect(scopeOf(repo)).toEqual({ scope_id: "stream", rule: "binding" });
  expect(scopeOf(repo, " mine ")).toEqual({ scope_id: "mine", rule: "explicit" });
});

test("a blank explicit scope is an error, and a long one is hashed", () => {
  expect(() => scopeOf(tempDir(), " ")).toThrow(/blank/);
  expect(scopeOf(tempDir(), "x".repeat(257)).scope_id).toBe(`sha256:${sha256("x".repeat(257))}`);
});

test("the only remote stands in for origin, but one of several does not", () => {
  const repo = tempRepo();
  git(repo, "remote", "add", "upstream", REMOTE);
  expect(scopeOf(repo).scope_id).toBe(ID);
  git(repo, "remote", "add", "fork", "git@example.com:me/repo.git");
  expect(scopeOf(repo)).toMatchObject({ rule: "path", note: expect.stringContaining("several remotes") });
});

test.each([REMOTE, undefined])("worktrees, subfolders and links share a scope (remote: %s)", (remote) => {
  const repo = tempRepo(remote);
  mkdirSync(join(repo, "a/b"), { recursive: true });
  const link = join(tempDir(), "link");
  symlinkSync(join(repo, "a"), link);
  for (const folder of [join(repo, "a/b"), link, worktreeOf(repo)]) expect(scopeOf(folder)).toEqual(scopeOf(repo));
});

test("a binding belongs to one worktree, and a damaged one is not ignored", () => {
  const repo = tempRepo(REMOTE);
  const worktree = worktreeOf(repo);
  writeBinding(findCheckout(worktree), "stream");
  expect([scopeOf(worktree).scope_id, scopeOf(repo).scope_id]).toEqual(["stream", ID]);
  writeFiles(repo, { ".git/cortex/scope": "\n" });
  expect(() => scopeOf(repo)).toThrow(/scope bind/);
});

test("the order of rules is the caller's", () => {
  expect(scopeOf(tempRepo(REMOTE), "mine", ["remote", "explicit"]).scope_id).toBe(ID);
  expect(() => scopeOf(tempRepo("/srv/repo.git"), undefined, ["explicit", "remote"])).toThrow(MissingScopeError);
});

test("an open project notices a new remote, and survives a broken config", () => {
  const projects = new Projects(tempHome().env);
  const repo = tempRepo();
  expect(projects.open(repo)).toBe(projects.open(repo));
  git(repo, "remote", "add", "origin", REMOTE);
  writeFiles(repo, { ".cortex/config.jsonc": "{ oops" });
  expect(projects.open(repo)).toMatchObject({
    scope: { scope_id: ID },
    warnings: [expect.stringContaining("not valid JSON")],
  });
});

test("look-alikes are letter case, a small typo or the bare name", () => {
  const others = ["git:example.com/org/rpeo", "git:example.com/Org/Repo", "repo", "git:example.com/org/billing"];
  expect(lookAlikes(ID, others)).toEqual([others[1], others[0], "repo"]);
  expect(lookAlikes("api", ["app", "web"])).toEqual(["app"]);
  expect(lookAlikes("service-a", ["Service-A", "service_a", "servicea", "servcie-a"])).toHaveLength(4);
  expect(lookAlikes("git:host1/org/repo", ["git:host2/org/repo"])).toHaveLength(1);
});

test.each([
  ["service-a", "service-b"],
  ["serviceA", "serviceB"],
  ["shop", "shop2"],
  ["api-v1", "api-v2"],
  ["billing-eu", "billing-us"],
  ["report-2025", "report-2026"],
  ["git:example.com/org/service-a", "git:example.com/org/service-b"],
  ["git:example.com/org/api", "git:example.com/org/app"],
])("%s and %s are different on purpose", (one, other) => {
  expect([lookAlikes(one, [other]), lookAlikes(other, [one])]).toEqual([[], []]);
});
