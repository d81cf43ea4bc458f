import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "./support/home.js";

/** Two hosts that the script has never heard of. */
const HOSTS = {
  "hosts/acme-code/profile.ts": 'export const home = (env) => env.WORKBENCH_HOME ?? ".acme";',
  "hosts/pi/profile.ts": "",
  "hosts/claude-code/profile.ts": "",
};

function lint(files) {
  const src = writeFiles(tempDir(), { ...HOSTS, ...files });
  const { status, stderr } = spawnSync(process.execPath, ["scripts/check-hosts.mjs", src], { encoding: "utf8" });
  return { status, places: stderr.match(/^\S+:\d+/gm) ?? [] };
}

test("refuses a host's name in any spelling, its dot-folder and its variables", () => {
  const lines = [
    'const a = session.host === "acme-code";',
    "const b = isAcmeCode(session);",
    // biome-ignore lint/suspicious/noTemplateCurlyInString: this is source text
    "const c = `Ask ${who} in Acme Code`;",
    'const d = join(root, ".acme", "skills");',
    "const e = /^\\.acme$/;",
    "const f = env.WORKBENCH_HOME;",
    'type G = "pi";',
    "const h = env.PI_OFFLINE;",
    'import { i } from "../hosts/pi/profile.js";',
  ];
  expect(lint({ "features/x.ts": lines.join("\n") })).toEqual({
    status: 1,
    places: lines.map((_, at) => `features/x.ts:${at + 1}`),
  });
});

test("accepts comments, tests, the hosts' own folders, and words that only contain a name", () => {
  const files = {
    "features/x.ts": '// Acme Code reads .acme\nconst openApi = new Pipeline(API, PIPE, "spin", ".acme-mem");',
    "features/x.test.ts": 'const host = "acme-code";',
    "hosts/registry.ts": 'import { pi } from "./pi/index.js";',
  };
  expect(lint(files)).toEqual({ status: 0, places: [] });
});

test("an exception covers only its own host", () => {
  const files = { "features/claude-code-hooks/x.ts": 'const own = ".claude";\nconst other = ".acme";' };
  expect(lint(files).places).toEqual(["features/claude-code-hooks/x.ts:2"]);
});
