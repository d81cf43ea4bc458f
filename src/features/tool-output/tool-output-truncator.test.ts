import { existsSync, readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../../../test/support/home.js";
import { toolRig } from "../../../test/support/tool-calls.js";
import { outputsFolder } from "../../config/paths.js";
import { toolOutputTruncator } from "./tool-output-truncator.js";

const output = Array.from({ length: 9000 }, (_, at) => `line ${at + 1}\n`).join("");
const small = { config: { truncation: { max_tokens: 500 } } };

test("keeps whole lines of the head and the tail, and saves all of it privately and redacted", async () => {
  const { after, shell } = await toolRig([toolOutputTruncator], small);
  const secret = output.replace("line 4000", `ghp_${"a1".repeat(18)}`);
  const shown = (await after(shell("x"), { output: secret })).replaceOutput.output;
  const [, last, from, to, path, next] = shown.match(
    /line (\d+)\n\[Cortex left out lines (\d+)-(\d+).* is in (\S+);.*\nline (\d+)\n/,
  );
  expect([Number(from), Number(to)]).toEqual([Number(last) + 1, Number(next) - 1]);
  expect(shown).toMatch(/^line 1\n.*line 9000\n$/s);
  expect(shown.length).toBeLessThanOrEqual(2000);
  expect(readFileSync(path, "utf8")).toBe(output.replace("line 4000", "[REDACTED]"));
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test("the budget follows the tool and the context that is left", async () => {
  const { after, shell, call, read } = await toolRig([toolOutputTruncator]);
  const length = async (made, tokens) =>
    (await after(made, { output }, { usage: { tokens, limit: 200_000 } })).replaceOutput?.output.length;
  expect(await length(shell("x"), 1000)).toBeUndefined();
  expect(await length(call("fetch", { kind: "fetch", url: "" }), 1000)).toBeCloseTo(40_000, -3);
  expect(await length(shell("x"), 190_000)).toBeCloseTo(20_000, -3);
  expect(await length(shell("x"), 210_000)).toBeLessThanOrEqual(1000);
  expect(await length(read("a"), 190_000)).toBeUndefined();
});

test("cuts one long line between characters", async () => {
  const { after, read } = await toolRig([toolOutputTruncator], {
    config: { truncation: { max_tokens: 500, all_tools: true } },
  });
  const shown = (await after(read("a"), { output: `a${"😀".repeat(5000)}z` })).replaceOutput.output;
  expect(shown).toMatch(/^a😀.*😀z$/su);
  expect(shown.isWellFormed()).toBe(true);
});

test("saved outputs are bounded in age and number", async () => {
  const { after, shell, send, cortex } = await toolRig([toolOutputTruncator], small);
  const folder = writeFiles(outputsFolder(cortex.paths), { old: "" });
  utimesSync(join(folder, "old"), 1, 1);
  await send("SessionStart", { source: "startup" });
  expect(existsSync(join(folder, "old"))).toBe(false);
  writeFiles(folder, Object.fromEntries(Array.from({ length: 105 }, (_, at) => [at, ""])));
  await after(shell("x"), { output });
  expect(readdirSync(folder)).toHaveLength(100);
});
