import { expect, test } from "vitest";
import { writeFiles } from "../../../test/support/home.js";
import { hookRig } from "../../../test/support/hooks.js";
import { skillServers } from "./skill-servers.js";

const withServer = "---\ndescription: d\nmcp:\n  browser:\n    command: browse\n---\nTest the page.";
const loads = (args) => ({ call: { kind: "other", id: "c1", name: "Skill", args }, output: "ok", failed: false });

test("a skill that the host loads names its servers once, unless it has none or is not trusted", async () => {
  const { send, cortex } = await hookRig([skillServers], { files: { ".claude/skills/theirs/SKILL.md": withServer } });
  writeFiles(cortex.paths.userHome, {
    ".claude/skills/web/SKILL.md": withServer,
    ".claude/skills/typed/SKILL.md": withServer,
    ".claude/skills/plain/SKILL.md": "---\ndescription: d\n---\nText.",
  });
  expect((await send("PostToolUse", loads({ skill: "web" }))).inject.text).toContain(
    '"web" comes with MCP servers: browser',
  );
  expect((await send("Message", { text: "/typed now" })).inject.text).toContain('"typed"');
  for (const name of ["web", "plain", "theirs"]) expect(await send("PostToolUse", loads({ name }))).toEqual({});
});
