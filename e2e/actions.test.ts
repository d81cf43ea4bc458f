import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { lineFingerprint } from "../src/text/fingerprint.js";
import { Codex, createWorld, edit, read, shell, write } from "./harness/index.js";
import { HISTORIES } from "./import-conversation.js";

function storedIn(home) {
  const database = new Database(join(home, "cortex.db"), { readonly: true });
  const sources = database.prepare("SELECT source_id, author, branch, action FROM sources ORDER BY position").all();
  const hosts = database.prepare("SELECT host FROM sessions").pluck().all();
  database.close();
  return { sources, hosts };
}

const inCodeMode = { label: "codex in code mode", Host: Codex, history: ".codex/sessions", mode: "code" };

test.each([...HISTORIES, inCodeMode])(
  "$label: hooks and an import record the same actions",
  async ({ label, Host, history, mode }) => {
    const world = await createWorld();
    const host = new Host(world, mode);
    await host.setup();
    const cwd = world.repo("shop", { "src/price.py": "def total():\n    return 1\n" });
    const failing = "echo 'KeyError: vat' >&2; exit 3";
    await host.run({
      cwd,
      prompt: "Fix the total",
      script: [
        shell(failing),
        read("src/price.py"),
        edit("src/price.py", "    return 1", "    return 2"),
        write("src/vat.py", "def rate():\n    return 19\n"),
        shell("cd src && git mv price.py total.py"),
        "Fixed.",
      ],
    });

    const live = storedIn(world.cortexHome);
    expect(live.hosts).toEqual([/^[a-z]+(?:-code)?/.exec(label)[0]]);
    expect([live.sources[0].author, live.sources.at(-1).author]).toEqual(["user", "assistant"]);
    expect(live.sources.filter(({ branch }) => branch !== "main")).toEqual([]);
    // Codex reads a file with a command.
    const actions = live.sources
      .flatMap(({ action }) => JSON.parse(action) ?? [])
      .filter(({ command }) => !command?.startsWith("cat "));
    expect(actions).toMatchObject([
      { command: failing, exit: 3, failed: true, errors: ["KeyError: vat"] },
      {
        path: "src/price.py",
        op: "modify",
        added: [lineFingerprint("return 2")],
        removed: [lineFingerprint("return 1")],
      },
      { path: "src/vat.py", op: "write", symbols: ["rate"] },
      { path: "src/price.py", moved_to: "src/total.py" },
      { command: "cd src && git mv price.py total.py", exit: 0, errors: [] },
    ]);

    const fresh = join(world.home, "fresh");
    await world.cortex(["import", join(world.home, history)], { env: { CORTEX_HOME: fresh } });
    const imported = storedIn(fresh);
    const withoutBranch = ({ sources }) => sources.map(({ source_id, action }) => [source_id, action]);
    expect(withoutBranch(imported)).toEqual(withoutBranch(live));
    expect(imported.hosts).toEqual(live.hosts);
  },
);
