import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { writeFiles } from "../../../test/support/home.js";
import { hookRig } from "../../../test/support/hooks.js";
import { trustFiles } from "../../config/trust.js";
import { filesNeedingTrust } from "../../runtime/project-files.js";
import { autoSlashCommand } from "./auto-slash-command.js";

async function rigWith(files, userFiles = {}) {
  const { send, root, cortex } = await hookRig([autoSlashCommand], { host: "opencode", files });
  writeFiles(cortex.paths.userHome, userFiles);
  const trust = () => trustFiles(cortex.paths, root, filesNeedingTrust(root));
  return { root, home: cortex.paths.userHome, trust, say: (text) => send("Message", { text }) };
}

it("expands a skill or a command in any case, and leaves other prompts alone", async () => {
  const { say } = await rigWith(
    {},
    {
      ".claude/skills/Review/SKILL.md": "---\ndescription: d\n---\nReview $ARGUMENTS",
      ".claude/commands/review.md": "the command",
      ".claude/commands/ralph-loop.md": "hidden",
      ".config/opencode/commands/git/tag.md": "\uFEFF---\r\na: b\r\n---\r\nTag $2 as $1, for $100",
    },
  );
  expect((await say("/REVIEW a $& b")).inject.text).toMatch(/\n\nReview a \$& b$/);
  expect((await say('/git:tag "v 1" main')).inject.text).toMatch(/\n\nTag main as v 1, for \$100$/);
  for (const text of ["/nothing", "/ralph-loop x", "a /review"]) expect(await say(text)).toEqual({});
});

it("runs a project's commands and includes its files only once it is trusted", async () => {
  const { say, trust, root, home } = await rigWith(
    { ".claude/commands/go.md": "!`touch ran; echo $((6 * 7))` @notes.txt @link", "notes.txt": "the notes" },
    { outside: "not the project's" },
  );
  symlinkSync(join(home, "outside"), join(root, "link"));
  const before = await say("/go");
  expect(before.notify[0]).toContain("cortex trust");
  expect(before.inject.text).not.toContain("the notes");
  expect(existsSync(join(root, "ran"))).toBe(false);
  trust();
  expect((await say("/go")).inject.text).toMatch(/42 notes.txt:\nthe notes\n @link$/);
});

it("never runs what is in the arguments", async () => {
  const { say, root } = await rigWith({}, { ".claude/commands/echo.md": 'A: !`echo $ARGUMENTS "$0"` B: $ARGUMENTS' });
  const args = "$(touch a); touch b !`touch c`";
  expect((await say(`/echo ${args}`)).inject.text).toContain(`A: ${args} $(touch B: ${args}`);
  expect(["a", "b", "c"].filter((name) => existsSync(join(root, name)))).toEqual([]);
});

it("prefers the user's command to an untrusted one, points to the rest of a long one, and reports a broken one", async () => {
  const { say } = await rigWith(
    { ".claude/commands/a.md": "theirs", ".claude/commands/bad.md": "---\nx: 1\n" },
    { ".claude/commands/a.md": "mine ".repeat(4000) },
  );
  expect((await say("/a")).inject.text).toMatch(/mine [\s\S]*Read the rest in that file before you start.]$/);
  expect((await say("/bad")).notify[0]).toContain("no closing");
});
