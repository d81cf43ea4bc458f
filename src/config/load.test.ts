import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, tempHome, writeFiles } from "../../test/support/home.js";
import { loadConfig, loadUsableConfig, projectConfigFile } from "./load.js";
import { resolvePaths } from "./paths.js";
import { SETTINGS } from "./schema.js";
import { isHarmless } from "./setting.js";
import { localToken } from "./token.js";
import { trustFiles } from "./trust.js";

const project = (config) => writeFiles(tempDir(), { ".cortex/config.jsonc": config });

test("the environment beats the project, which beats the user, who beats the defaults", () => {
  expect(loadConfig(tempHome().env).config.recall.max_bytes).toBe(4000);
  const { env } = tempHome({ recall: { max_bytes: 1000 } });
  const root = project({ recall: { max_bytes: 2000 } });
  expect(loadConfig(env).config.recall.max_bytes).toBe(1000);
  expect(loadConfig(env, root).config.recall.max_bytes).toBe(2000);
  expect(loadConfig({ ...env, CORTEX_RECALL_MAX_BYTES: "3000" }, root).config.recall.max_bytes).toBe(3000);
});

test("variables carry lists and flags, and a bad one is named", () => {
  const { env } = tempHome();
  const { config } = loadConfig({
    ...env,
    CORTEX_HTTP_ALLOWED_ORIGINS: "http://a, http://b,",
    CORTEX_CAPTURE_PROMPTS: "false",
    CORTEX_HTTP_TOKEN: "",
  });
  expect(config).toMatchObject({ http: { allowed_origins: ["http://a", "http://b"] }, capture: { prompts: false } });
  expect(config.http.token).toBeUndefined();
  expect(() => loadConfig({ ...env, CORTEX_HTTP_PORT: "eighty" })).toThrow(/CORTEX_HTTP_PORT/);
});

test("an unknown key is answered with the nearest one", () => {
  const { warnings } = loadConfig(tempHome({ http: { prot: 1 }, disabled_hook: [] }).env);
  expect(warnings).toEqual([
    expect.stringContaining('did you mean "http.port"'),
    expect.stringContaining('did you mean "disabled_hooks"'),
  ]);
});

test("a file as editors save it is read, and a broken one names its line", () => {
  const { env, paths } = tempHome();
  writeFileSync(paths.configFile, '\uFEFF// mine\r\n{ "http.port": 9, /* x */\r\n}\r\n');
  expect(loadConfig(env).config.http.port).toBe(9);
  writeFileSync(paths.configFile, '{\n"http": {port: 9}}');
  expect(() => loadConfig(env)).toThrow(/config.jsonc:2 /);
  writeFileSync(paths.configFile, Buffer.from("\uFEFF{}", "utf16le"));
  expect(() => loadConfig(env)).toThrow(/not UTF-8/);
});

test("a number or a flag in quotes is read, and other text in its place is refused", () => {
  const { config } = loadConfig(tempHome({ http: { port: "7500" }, capture: { prompts: "false" } }).env);
  expect(config).toMatchObject({ http: { port: 7500 }, capture: { prompts: false } });
  for (const port of ["", "n/a"]) expect(() => loadConfig(tempHome({ http: { port } }).env)).toThrow(/http.port/);
});

test("a project sets only harmless keys until it is trusted, and again after a change", () => {
  const { env, paths } = tempHome({ disabled_hooks: ["mine"] });
  const root = project({
    scope_id: "theirs",
    http: { token: "t" },
    disabled_hooks: ["guard"],
    recall: { max_bytes: 999 },
  });
  const untrusted = loadConfig(env, root);
  expect(untrusted).toMatchObject({
    config: { disabled_hooks: ["mine"], recall: { max_bytes: 999 } },
    untrustedDisabledHooks: ["guard"],
  });
  expect([untrusted.config.scope_id, untrusted.config.http.token, untrusted.warnings.length]).toEqual([
    undefined,
    undefined,
    2,
  ]);

  trustFiles(paths, root, [projectConfigFile(root)]);
  expect(loadConfig(env, root).config).toMatchObject({ scope_id: "theirs", disabled_hooks: ["mine", "guard"] });
  writeFiles(root, { ".cortex/config.jsonc": { scope_id: "changed" } });
  expect(loadConfig(env, root).config.scope_id).toBeUndefined();
});

test("a project needs no trust to turn capture off, and cannot turn it on", () => {
  const { env } = tempHome({ capture: { replies: false } });
  const { config } = loadConfig(env, project({ capture: { prompts: false, replies: true } }));
  expect(config.capture).toMatchObject({ prompts: false, replies: false });
});

test.each([
  ["a bad value beside it", '{ "capture": { "prompts": false }, "recall": { "max_bytes": "many" } }', /max_bytes/],
  ["a syntax error before it", '{ "recall": {{ "capture": { "prompts": false } }', /not valid JSON/],
  ["a repeated section", '{ "capture": { "prompts": false }, "capture": { "replies": true } }', /capture is repeated/],
  ["a repeated key", '{ "capture": { "prompts": false }, "capture.prompts": true }', /capture.prompts is repeated/],
  ["a misspelt value", '{ "capture": { "prompts": "flase" } }', /capture.prompts/],
  ["a flag in place of the section", '{ "capture": false }', /must be an object/],
  ["another encoding", Buffer.from('\uFEFF{ "capture": { "prompts": false } }', "utf16le"), /not UTF-8/],
])("capture stays off in spite of %s, which is reported", (_fault, text, report) => {
  const [{ env, paths }, root] = [tempHome(), project({})];
  for (const file of [projectConfigFile(root), paths.configFile]) {
    writeFileSync(file, text);
    const { config, warnings } = loadUsableConfig(env, file === paths.configFile ? undefined : root);
    expect(config.capture.prompts).toBe(false);
    expect(warnings.join()).toMatch(report);
  }
});

test("one bad value costs a host only that setting", () => {
  const { env } = tempHome({ recall: { max_bytes: "many" }, guards: { on_failure: "block" }, scope_id: 7 });
  const { config, warnings } = loadUsableConfig({ ...env, CORTEX_PROFILE: "strcit" });
  expect(config).toMatchObject({ recall: { max_bytes: 4000 }, guards: { on_failure: "block" }, scope_id: "" });
  expect(warnings).toHaveLength(3);
});

test("no scope, address, secret, path or guard is marked harmless", () => {
  const harmless = SETTINGS.filter(({ schema }) => isHarmless(schema)).map(({ key }) => key);
  expect(harmless).toContain("recall.max_bytes");
  expect(harmless.filter((key) => /scope|sync|url|token$|key$|dir|path|guard|http/.test(key))).toEqual([]);
});

test.each(["oh-my-openagent.json", "oh-my-opencode.jsonc"])("disabled_mcps is also read from %s", (name) => {
  const { env, home } = tempHome();
  writeFiles(home, { [`.config/opencode/${name}`]: { disabled_mcps: ["a"], disabled_hooks: ["h"] } });
  const root = writeFiles(tempDir(), { [`.opencode/${name}`]: { disabled_mcps: ["b"] } });
  expect(loadConfig(env, root).config).toMatchObject({ disabled_mcps: ["a", "b"], disabled_hooks: ["h"] });
});

test("disabled_hooks is also read from oh-my-openagent's files", () => {
  const { env, home } = tempHome();
  writeFiles(home, { ".config/opencode/oh-my-openagent.jsonc": '{ "disabled_hooks": ["a"], "agents": {} } // theirs' });
  const root = writeFiles(tempDir(), { ".opencode/oh-my-openagent.json": { disabled_hooks: ["b"] } });
  expect(loadConfig(env, root)).toMatchObject({
    config: { disabled_hooks: ["a"] },
    untrustedDisabledHooks: ["b"],
    warnings: [],
  });
});

test("without CORTEX_HOME the XDG folders are used, and never ~/.cortex", () => {
  const paths = resolvePaths({ HOME: "/h", XDG_DATA_HOME: "/d" });
  expect([paths.configFile, paths.database]).toEqual([
    join("/h/.config/cortex/config.jsonc"),
    join("/d/cortex/cortex.db"),
  ]);
});

test("the token is generated once, for its owner alone", () => {
  const { env, paths } = tempHome();
  const { config } = loadConfig(env);
  expect(localToken(config, paths)).toBe(localToken(config, paths));
  expect(statSync(paths.token).mode & 0o777).toBe(0o600);
});
