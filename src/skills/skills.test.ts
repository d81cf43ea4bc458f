import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { resolvePaths } from "../config/paths.js";
import { trustFiles } from "../config/trust.js";
import { HOST_PROFILES } from "../hosts/registry.js";
import { findSkills, projectSkillFiles } from "./skills.js";

function world(files) {
  const HOME = mkdtempSync(join(homedir(), "skills-"));
  const write = (path, text) => {
    mkdirSync(dirname(join(HOME, path)), { recursive: true });
    writeFileSync(join(HOME, path), text);
  };
  for (const [path, text] of Object.entries(files)) write(path, text);
  const root = join(HOME, "project");
  const trust = () => trustFiles(resolvePaths({ HOME }), root, projectSkillFiles(root, HOST_PROFILES));
  return { HOME, write, trust, find: () => findSkills({ env: { HOME }, root, hosts: HOST_PROFILES }) };
}

test("finds each host's skills, and a bad one hides no other", () => {
  const { find, HOME } = world({
    ".claude/skills/a/SKILL.md": "\uFEFF---\r\ndescription: First\r\nmcp:\r\n  s:\r\n    command: x\r\n---\r\nDo it",
    ".claude/skills/bad/SKILL.md": "---\nmcp: [a]\n---\n",
    ".codex/skills/group/b/SKILL.md": "No front matter",
    ".config/opencode/skills/folder/SKILL.md": "---\nname: c\nmcp: {old: {command: x}}\n---\n",
    ".config/opencode/skills/folder/mcp.json": '{"mcpServers": {"new": {"command": "y"},}}',
    "project/.agents/skills/d/SKILL.md": "",
  });
  symlinkSync(join(HOME, ".codex/skills"), join(HOME, ".codex/skills/loop"));
  const { skills, problems } = find();
  expect(skills).toMatchObject([
    { name: "a", description: "First", body: "Do it", trusted: true, servers: { s: { command: "x" } } },
    { name: "b", body: "No front matter" },
    { name: "c" },
    { name: "d", origin: "project", trusted: false },
  ]);
  expect(skills[2]?.servers).toEqual({ new: { command: "y" } });
  expect(problems).toEqual([expect.stringContaining("bad/SKILL.md")]);
});

test("a project's skill replaces the user's only while its files are the approved ones", () => {
  const { find, trust, write } = world({
    ".claude/skills/a/SKILL.md": "mine",
    "project/.claude/skills/a/SKILL.md": "theirs",
  });
  expect(find().skills[0]?.body).toBe("mine");
  trust();
  expect(find().skills[0]).toMatchObject({ body: "theirs", trusted: true });
  write("project/.claude/skills/a/mcp.json", '{"s": {"command": "x"}}');
  expect(find().skills[0]?.body).toBe("mine");
});

test("an untrusted skill cannot be a link to one of the user's files", () => {
  const { HOME, find, trust } = world({ "private.txt": "private", "project/.claude/skills/a/other": "" });
  symlinkSync(join(HOME, "private.txt"), join(HOME, "project/.claude/skills/a/SKILL.md"));
  expect(find()).toEqual({ skills: [], problems: [expect.stringContaining("links out of the project")] });
  trust();
  expect(find().skills).toHaveLength(1);
});

test("numbers in a server's arguments keep their spelling", () => {
  const { find } = world({
    ".claude/skills/a/SKILL.md": "---\nmcp: {s: {args: [1.10, 007, 12345678901234567890, 80]}}\n---\n",
  });
  expect(find().skills[0]?.servers.s.args).toEqual(["1.10", "007", "12345678901234567890", 80]);
});
