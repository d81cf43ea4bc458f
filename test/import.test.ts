import { once } from "node:events";
import { existsSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { tempCli } from "./support/cli.js";
import { tempDir, tempRepo, writeFiles } from "./support/home.js";
import { databaseOf, jsonl, said } from "./support/imports.js";

const SHOP = "git:example.com/team/shop";
const observations = [{ id: 1, session_id: "e1", project: "shop", title: "Backups", content: "Backups run at dawn." }];
const transcript = (cwd) =>
  jsonl(
    said("user", "Which port does the staging database listen on?", { cwd }),
    "{broken",
    said("assistant", "The staging database listens on port 6543.", { cwd }),
  );

describe("cortex import", () => {
  test("reads a folder of several formats, names what it could not read, and offers a merge", async () => {
    const { run, json, home } = tempCli();
    const cwd = tempRepo("https://example.com/team/shop");
    writeFiles(home, {
      "a/one.jsonl": transcript(cwd),
      "a/notes.json": {},
      "a/bad.db": "SQLite format 3\0 and no more",
    });
    databaseOf({ observations }, join(home, "engram.db"));
    symlinkSync(home, join(home, "a/loop"));

    const { code, stdout } = await run(["import", home]);
    expect(code).toBe(0);
    expect(stdout).toContain("Imported 3 and skipped 2");
    expect(stdout).toMatch(/bad.db: .*\n.*one.jsonl:2: not valid JSON/);
    expect(stdout).toContain(`cortex scope merge shop ${SHOP}`);
    expect(await json(["import", home, "--merge"])).toMatchObject({
      imported: 0,
      merges: [{ into: SHOP, merged: true }],
    });
    expect((await json(["search", "backups staging"], { cwd })).hits).toHaveLength(3);
  });

  test("with no path takes the known places, by each project's capture policy, and then only what changed", async () => {
    const { run, json, home } = tempCli();
    expect(await run(["import"])).toMatchObject({ code: 0, stdout: expect.stringContaining("Found no history") });
    const silent = tempRepo("https://example.com/team/blog", {
      ".cortex/config.jsonc": { disabled_hooks: ["memory-capture"] },
    });
    const command = (cwd) =>
      jsonl(
        said("assistant", [{ type: "tool_use", id: "1", name: "Bash", input: { command: "make" } }], {
          cwd,
          sessionId: cwd,
        }),
        said("user", [{ type: "tool_result", tool_use_id: "1", content: "" }], { cwd, sessionId: cwd }),
      );
    writeFiles(home, {
      ".claude/projects/a/one.jsonl": command(tempRepo("https://example.com/team/shop")),
      ".claude/projects/b/two.jsonl": command(silent),
    });
    expect(await json(["import"])).toMatchObject({ imported: 1, scopes: { [SHOP]: 1 }, unchanged: 0 });
    expect(await json(["import"])).toMatchObject({ imported: 0, unchanged: 2 });
  });

  test("fails with the cause when there is nothing that it can read", async () => {
    const { run, home } = tempCli();
    writeFileSync(join(home, "wide.json"), Buffer.from('\uFEFF{"observations":[]}', "utf16le"));
    writeFiles(home, { "notes.txt": "Hello" });
    for (const [name, cause] of [
      ["wide.json", "UTF-16"],
      ["notes.txt", "claude-code"],
      ["gone", "does not exist"],
    ]) {
      expect(await run(["import", name])).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
    }
  });
});

describe("cortex init", () => {
  function machine() {
    const cli = tempCli();
    const cwd = tempRepo("https://example.com/team/shop");
    writeFiles(cli.home, { ".claude/projects/shop/one.jsonl": transcript(cwd), ".engram/keep": "" });
    databaseOf({ observations }, join(cli.home, ".engram/engram.db"));
    const files = () =>
      readdirSync(cli.home, { recursive: true })
        .filter((name) => !name.startsWith("cortex/"))
        .sort();
    // Codex is installed and has never run.
    const env = { PATH: `${writeFiles(tempDir(), { codex: "" })}:/usr/bin:/bin` };
    return { ...cli, cwd, env, files };
  }

  test("with --dry-run, or with no terminal to ask on, shows the steps and changes nothing", async () => {
    const { run, env, files, paths } = machine();
    const before = files();
    const steps = /Set up claude-code.*Set up codex.*embedding model.*history of Claude Code.*history of Engram/s;
    expect(await run(["init", "--dry-run", "--yes"], { env })).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(steps),
    });
    expect(await run(["init"], { env, input: "y\n" })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--yes"),
    });
    expect(files()).toEqual(before);
    expect(existsSync(paths.database)).toBe(false);
  });

  test("with --yes goes on past a failed download, ends in a recall, and is undone by setup --remove", async () => {
    const { run, json, env, cwd, files } = machine();
    const hub = createServer((_request, response) => response.writeHead(503).end()).listen(0, "127.0.0.1");
    await once(hub, "listening");
    onTestFinished(() => void hub.close());
    const before = files();

    const { code, stdout, stderr } = await run(["init", "--yes"], {
      env: { ...env, HF_ENDPOINT: `http://127.0.0.1:${hub.address().port}` },
    });
    expect(stderr).toContain("answered 503");
    expect(stdout).toMatch(/Merged "shop".*Doctor.*hooks and MCP server are installed.*<cortex-history>.*port 6543/s);
    expect(code).toBe(0);
    expect(await json(["init", "--yes", "--no-model"], { env, cwd })).toMatchObject({
      ok: true,
      recall: { scope_id: SHOP },
    });

    await run(["setup", "--remove"], { env });
    expect(files()).toEqual(before);
  });

  test("a host with a broken settings file fails alone", async () => {
    const { run, env, home } = machine();
    writeFiles(home, { ".claude/settings.json": "{oops" });
    const { code, stdout } = await run(["init", "--yes", "--no-model", "--no-import", "--json"], { env });
    const { steps } = JSON.parse(stdout);
    expect(steps.slice(0, 2)).toMatchObject([
      { status: "failed", error: expect.stringContaining("settings.json:1") },
      { status: "done" },
    ]);
    expect(code).toBe(1);
  });
});
