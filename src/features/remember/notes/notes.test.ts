import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../../../../test/support/home.js";
import { hookRig } from "../../../../test/support/hooks.js";
import { ImportReport } from "../../../importers/importer.js";
import { listMemories } from "../../../memory/memories.js";
import { purgeMemory } from "../../../memory/purge.js";
import { asUser } from "../../../memory/user-scope.js";
import { brief } from "../../memory/brief.js";
import { notesBelow, notesFolderOf } from "./find.js";
import { followNotes } from "./follow.js";
import { importNotes } from "./import.js";
import { partsOf } from "./parts.js";

const note = (type, body) => `---\nname: note\ndescription: About: ${body}\nmetadata:\n  type: ${type}\n---\n${body}\n`;

test("notes are imported once, follow their files, and are not given to the host that wrote them", async () => {
  const { cortex, root, scopeId, send } = await hookRig([followNotes, brief]);
  const ledger = asUser(cortex.ledger);
  const projects = join(cortex.paths.userHome, ".claude", "projects");
  const folder = writeFiles(notesFolderOf(projects, root), {
    "MEMORY.md": "# Index\n- [Mocks](mocks.md) — no mocks\n",
    "mocks.md": note("feedback", "Do not mock the database"),
    "port.md": note("project", "Staging is on 8443"),
    "vpn.md": note("project", "The VPN is heron"),
  });
  const run = async () => {
    const report = new ImportReport();
    const files = notesBelow(cortex.paths.userHome, projects);
    await importNotes({ files, instructions: [], keeper: "claude-code", projects }, { ledger, report });
    return [report.imported, report.skipped];
  };
  const open = async (host, id) => (await send("SessionStart", { source: "startup" }, { host, id })).inject?.text;
  const stored = () => listMemories(ledger, scopeId, { limit: 9, personal: true });

  expect([await run(), await run()]).toEqual([
    [3, 0],
    [0, 3],
  ]);
  expect(await open("claude-code", "a")).toBeUndefined();
  expect(await open("codex", "b")).toContain("Do not mock the database");

  await purgeMemory(
    ledger,
    (await stored()).find(({ content }) => content.includes("VPN")),
  );
  writeFiles(folder, { "port.md": note("project", "Staging is on 9443"), "new.md": "Deploys run at dawn" });
  rmSync(join(folder, "mocks.md"));
  await open("codex", "c");
  await run();
  expect((await stored()).map(({ content }) => content).sort()).toEqual(["Deploys run at dawn", "Staging is on 9443"]);
});

test("instructions are split at headings, however the file was saved", () => {
  const text =
    "<!-- mine -->\n# Git\n- Sign commits\n  with GPG\n\n```sh\n# not a heading\n```\n@other.md\n## Style\nTabs\n";
  const parts = partsOf(text, "/home/a/AGENTS.md", "instructions");
  expect(parts.map(({ title, content }) => [title, content])).toEqual([
    ["Git", "- Sign commits\n  with GPG\n```sh\n# not a heading\n```"],
    ["Style", "Tabs"],
  ]);
  expect(partsOf(text.replaceAll("\n", "\r\n"), "/home/a/AGENTS.md", "instructions")).toEqual(parts);
});
