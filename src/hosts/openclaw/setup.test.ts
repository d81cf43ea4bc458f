import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { evaluate, parse } from "@humanwhocodes/momoa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { tempHome, writeFiles } from "../../../test/support/home.js";
import { runSetup } from "../../../test/support/setup.js";
import { checkSetup } from "../setup/check.js";
import { setupContext } from "../setup/context.js";
import { openClawSetup } from "./setup.js";

const CONFIG = ".openclaw/openclaw.json";
const ENTRY = { enabled: true, hooks: { allowConversationAccess: true } };

function machine(files = {}, variables = {}) {
  const { home, env } = tempHome();
  writeFiles(home, files);
  const context = setupContext({ ...env, ...variables });
  const text = (name = CONFIG) => readFileSync(join(home, name), "utf8");
  return {
    home,
    text,
    value: (name = CONFIG) => evaluate(parse(text(name).replace("\uFEFF", ""), { mode: "json5" })),
    tree: () => readdirSync(home, { recursive: true }).sort(),
    apply: (step) => runSetup(step, openClawSetup, context),
    check: () => checkSetup(openClawSetup, context),
  };
}

test("on a new machine it writes the plugin and a private config, once, and --remove leaves nothing", () => {
  const { home, value, tree, apply, check } = machine();
  const before = tree();
  expect(check()).toEqual([]);
  apply("install");
  expect(value()).toEqual({ plugins: { entries: { cortex: ENTRY } } });
  expect(statSync(join(home, CONFIG)).mode & 0o777).toBe(0o600);
  expect(apply("install").filter(({ action }) => action !== "unchanged")).toEqual([]);
  expect(check()).toMatchObject([{ status: "ok" }]);
  apply("remove");
  expect(tree()).toEqual(before);
});

test("a config as people type it comes back byte for byte", () => {
  const plugins = fc.constantFrom(
    "",
    "plugins: {},",
    "plugins: { entries: {} },",
    "'plugins': { allow: [], entries: { a: { enabled: false } } },",
    "plugins: {\n    allow: [ // mine\n      'a',\n    ],\n    entries: {\n      a: {}, // it's on\n    },\n  },",
    '"plugins": {"allow":["a"]}',
  );
  const others = fc.constantFrom("", "x: 0x10, /* } */", "url: 'http://localhost/\"',", "// 茶 🫖\n  n: +.5,");
  const shapes = fc.record({ plugins, others, bom: fc.constantFrom("", "\uFEFF"), eol: fc.constantFrom("\n", "\r\n") });
  fc.assert(
    fc.property(shapes, ({ plugins, others, bom, eol }) => {
      const lines = [others, plugins].filter(Boolean).map((line) => `\n  ${line}`);
      const original = `${bom}// Mine.\n{${lines.join("")}\n}\n\n`.replaceAll("\n", eol);
      const { text, value, apply } = machine({ [CONFIG]: original });
      const before = value();
      apply("install");
      const allow = before.plugins?.allow?.length ? { allow: ["a", "cortex"] } : {};
      const entries = { ...before.plugins?.entries, cortex: ENTRY };
      expect(value()).toEqual({ ...before, plugins: { ...before.plugins, ...allow, entries } });
      apply("remove");
      expect(text()).toBe(original);
    }),
  );
});

test("--remove works after OpenClaw has rewritten the file", () => {
  const { home, value, apply } = machine({ [CONFIG]: "{ plugins: { allow: ['a'] } }" });
  apply("install");
  const plugins = { ...value().plugins, allow: ["a", "cortex"] };
  writeFiles(home, { [CONFIG]: JSON.stringify({ meta: {}, plugins }, null, 2) });
  apply("remove");
  expect(value()).toEqual({ meta: {}, plugins: { allow: ["a"] } });
});

test("--remove never empties the allow list, which would allow every plugin", () => {
  const { home, value, apply } = machine({ [CONFIG]: "{ plugins: { allow: ['a'] } }" });
  apply("install");
  writeFiles(home, { [CONFIG]: { plugins: { ...value().plugins, allow: ["cortex"] } } });
  apply("remove");
  expect(value()).toEqual({ plugins: { allow: ["cortex"] } });
});

test.each([
  [{ [CONFIG]: "{ plugins: " }, /openclaw.json is not valid JSON5/],
  [{ [CONFIG]: "[]" }, /must hold an object/],
  [{ [CONFIG]: "{ plugins: [] }" }, /"plugins" is not an object/],
  [{ ".openclaw/extensions/cortex/package.json": "{}" }, /was not written by this setup/],
])("%j is refused, and nothing is written or removed", (files, message) => {
  const { tree, apply } = machine(files);
  const before = tree();
  expect(() => apply("install")).toThrow(message);
  expect(apply("remove")).toEqual([]);
  expect(tree()).toEqual(before);
});

test.each([
  [{ OPENCLAW_STATE_DIR: "~/claw" }, "claw/openclaw.json", "claw"],
  [{ OPENCLAW_HOME: "~/svc" }, "svc/.openclaw/openclaw.json", "svc/.openclaw"],
  [{ OPENCLAW_PROFILE: "work" }, ".openclaw-work/openclaw.json", ".openclaw-work"],
  [{ OPENCLAW_CONFIG_PATH: "~/c.json5" }, "c.json5", ".openclaw"],
])("it follows %j", (variables, config, state) => {
  const { tree, apply } = machine({}, variables);
  apply("install");
  expect(tree()).toEqual(expect.arrayContaining([config, `${state}/extensions/cortex/index.ts`]));
});

test("doctor names a disabled or outdated plugin, and the user's settings that hide it", () => {
  const { home, text, apply, check } = machine({ [CONFIG]: "{ tools: { profile: 'coding' } }" });
  apply("install");
  expect(check()).toMatchObject([
    { status: "ok" },
    { status: "warn", message: expect.stringContaining("tools.alsoAllow") },
  ]);
  const plugin = ".openclaw/extensions/cortex/index.ts";
  writeFiles(home, { [CONFIG]: "{}", [plugin]: `${text(plugin)}// older` });
  expect(check().map(({ status }) => status)).toEqual(["fail", "fail"]);
});
