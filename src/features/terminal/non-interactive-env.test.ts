import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { toolRig } from "../../../test/support/tool-calls.js";
import { nonInteractiveEnv } from "./non-interactive-env.js";

test("git runs with no editor, and the prefix is added once", async () => {
  const { before, shell, root } = await toolRig([nonInteractiveEnv], { host: "opencode" });
  const { command } = (await before(shell("cd . && git var GIT_EDITOR"))).rewriteInput.patch;
  const env = { PATH: process.env.PATH, HOME: root, GIT_EDITOR: "vim" };
  expect(execFileSync("sh", ["-c", command], { cwd: root, env, encoding: "utf8" })).toBe("true\n");
  expect(await before(shell(command))).toEqual({});
  expect(await before(shell("echo git"))).toEqual({});
  expect(await before(shell("git status"), { host: "claude-code" })).toEqual({});
});

test("warns once of each program that waits for keys", async () => {
  const { before, shell } = await toolRig([nonInteractiveEnv]);
  expect((await before(shell("git -C x rebase -i HEAD~2"))).inject.text).toContain("interactive git rebase");
  expect((await before(shell("sudo vim a"))).inject.text).toContain("vim");
  for (const command of ["vim b", "git log -p", "git commit -m 'add -p flag'", "less a | wc", "echo nano"]) {
    expect(await before(shell(command))).toEqual({});
  }
});
