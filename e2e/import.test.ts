import { rmSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { createWorld } from "./harness/index.js";
import { converse, HISTORIES } from "./import-conversation.js";

function storedIn(home) {
  const database = new Database(join(home, "cortex.db"), { readonly: true });
  const query = "SELECT scope_id, source_id, session_id, content FROM sources JOIN scopes ON scopes.id = scope_key";
  const sources = database.prepare(`${query} ORDER BY occurred_at`).all();
  database.close();
  return sources;
}

test.each(HISTORIES)("$label: an import adds only what the plugin did not capture", async (history) => {
  const world = await createWorld();
  const { cwd, sessions, path } = await converse(world, history);
  const run = async (env = {}) => JSON.parse((await world.cortex(["import", path, "--json"], { env })).stdout);

  const fresh = join(world.home, "fresh");
  expect(await run({ CORTEX_HOME: fresh })).toMatchObject({ imported: 9, problems: [] });
  expect(storedIn(fresh).map(({ session_id, content }) => [sessions.indexOf(session_id), content])).toEqual([
    [0, "Which port does the staging database listen on? [REDACTED]"],
    [0, "Let me look at the settings."],
    [0, "$ echo tool-noise"],
    [0, expect.stringContaining("twelve migrations")],
    [0, "Now the calendar."],
    [0, "$ true"],
    [0, "It listens on 6543."],
    [1, "/greet Ada"],
    [1, "Hello, Ada."],
  ]);
  const captured = storedIn(world.cortexHome);
  expect(captured.length).toBeGreaterThanOrEqual(6);
  expect(storedIn(fresh)).toEqual(expect.arrayContaining(captured));

  async function episodes(env = {}) {
    const listed = JSON.parse((await world.cortex(["session", "list", "--json"], { cwd, env })).stdout);
    return listed.flatMap((session) =>
      session.episodes.map(({ request, outcome, files, checks, errors }) => ({
        request,
        outcome,
        files,
        checks,
        errors,
      })),
    );
  }
  const live = await episodes();
  expect(live.map(({ outcome }) => outcome)).toContain("It listens on 6543.");
  expect(await episodes({ CORTEX_HOME: fresh })).toEqual(live);

  rmSync(cwd, { recursive: true });
  expect(await run()).toMatchObject({ imported: 2, scopes: { "git:git.example/team/shop": 2 } });
  expect(await run()).toMatchObject({ imported: 0 });
});
