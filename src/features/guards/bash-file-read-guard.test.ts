import { expect, test } from "vitest";
import { toolRig } from "../../../test/support/tool-calls.js";
import { bashFileReadGuard } from "./bash-file-read-guard.js";

test("suggests the read tool once, and only for a bare read", async () => {
  const { before, shell } = await toolRig([bashFileReadGuard]);
  for (const command of ["cat a | wc", "cat a > b", "tail -f log", "cat a && b", "echo cat a"]) {
    expect(await before(shell(command))).toEqual({});
  }
  expect(await before(shell("cat a"), { host: "codex" })).toEqual({});
  expect(await before(shell("head -n 5 'a b'"))).toEqual({
    inject: expect.objectContaining({ text: expect.stringContaining("read tool") }),
  });
  expect(await before(shell("cat b"))).toEqual({});
});
