import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../../../test/support/home.js";
import { resolvePaths } from "../../config/paths.js";
import { geminiPermissions } from "../gemini/permissions.js";
import { geminiSetup } from "../gemini/setup.js";
import { qwenPermissions } from "../qwen/permissions.js";
import { qwenSetup } from "../qwen/setup.js";
import { setupContext } from "../setup/context.js";
import { Draft } from "../setup/draft.js";

function placeWith(home, project = {}, variables = {}) {
  const env = { HOME: writeFiles(tempDir(), home), ...variables };
  return { env, paths: resolvePaths(env), root: writeFiles(tempDir(), project) };
}

function ask(setup, place, question) {
  const context = setupContext(place.env);
  return question(context, new Draft(setup.home(context), setup.formatOf));
}

test("the gateway is held to Gemini CLI's policies and lists", () => {
  const policy = `[[rule]]
mcpName = "db"
decision = "ask_user"
priority = 1
[[rule]]
mcpName = "db"
toolName = ["drop"]
decision = "deny"
priority = 9
[[rule]]
toolName = "mcp_db_list"
decision = "allow"
priority = 5
`;
  const settings = {
    mcp: { excluded: ["mail"] },
    skills: { disabled: ["Deploy"] },
    tools: { exclude: ["google_web_search"] },
  };
  const rules = geminiPermissions(
    placeWith({ ".gemini/policies/a.toml": policy }, { ".gemini/settings.json": settings }),
  );
  const found = [
    ...["drop", "query", "list"].map((tool) => rules.tool("db", tool)),
    ...[
      rules.tool("files", "drop"),
      rules.server("mail"),
      rules.server("db"),
      rules.skill("deploy"),
      rules.webSearch(),
    ],
  ];
  expect(found.map((each) => each?.effect ?? "-").join(" ")).toBe("deny ask - - deny - deny deny");
});

test("the gateway is held to Qwen Code's rules and lists", () => {
  const permissions = { deny: ["mcp__db__drop", "Skill(deploy)"], ask: ["mcp__db"] };
  const rules = qwenPermissions(placeWith({ ".qwen/settings.json": { permissions, mcp: { allowed: ["d*"] } } }));
  const found = [
    ...[rules.tool("db", "drop"), rules.tool("db", "query"), rules.tool("dbx", "drop")],
    ...[rules.server("db"), rules.server("mail"), rules.skill("deploy"), rules.skill("test")],
  ];
  expect(found.map((each) => each?.effect ?? "-").join(" ")).toBe("deny ask - - deny deny -");
});

test.each([
  [geminiSetup, { ".gemini/trustedFolders.json": { "/": "TRUST_FOLDER" } }, /^$/],
  [geminiSetup, {}, /does not trust this folder/],
  [
    geminiSetup,
    { ".gemini/trustedFolders.json": { "/": "TRUST_FOLDER", [process.cwd()]: "DO_NOT_TRUST" } },
    /not trust/,
  ],
  [
    geminiSetup,
    { ".gemini/settings.json": { hooksConfig: { enabled: false } } },
    /hooksConfig.enabled in .* hooks off/,
  ],
  [geminiSetup, { ".gemini/settings.json": { hooksConfig: { disabled: ["cortex"] } } }, /hooksConfig.disabled in/],
  [qwenSetup, {}, /^$/],
  [qwenSetup, { ".qwen/settings.json": { disableAllHooks: true } }, /disableAllHooks in .* hooks off/],
  [qwenSetup, { ".qwen/settings.json": { mcp: { allowed: ["db"] } } }, /mcp.allowed in .* MCP server off/],
])("doctor names what keeps Cortex from running, case %#", (setup, files, expected) => {
  const findings = ask(setup, placeWith(files), setup.doctor.obstacles);
  expect(findings.map(({ message }) => message).join("\n")).toMatch(expected);
});

test("Gemini CLI's settings name a secret that the MCP server needs, and never hold it", () => {
  const token = "t".repeat(40);
  const settings = ask(geminiSetup, placeWith({}, {}, { CORTEX_HTTP_TOKEN: token }), geminiSetup.settings);
  expect(settings.at(-1).value).toMatchObject({ CORTEX_HTTP_TOKEN: `\${CORTEX_HTTP_TOKEN}` });
  expect(JSON.stringify(settings)).not.toContain(token);
});
