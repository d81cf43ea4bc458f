// Twenty sessions write to one home through the installed hook scripts, the OpenCode plugin file, MCP, the CLI and
// HTTP. For the first half the runtime and the sessions' own processes are killed at random; for the second half one
// runtime lives on, and its memory is watched. Exits with 1 when a target is missed.
// Usage: npm run build && npx tsx bench/soak.ts [SECONDS] [SEED]

import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { openCortex } from "../src/runtime/cortex.js";
import { Machine } from "./soak/machine.js";
import { DOORS, type Door } from "./soak/sessions.js";
import { seeded } from "./support/random.js";
import { median } from "./support/statistics.js";

const [seconds = 300, firstSeed = 1] = process.argv.slice(2).map(Number);
const SESSIONS = 20;
const MAX_GROWTH = 0.1;
const EXIT_WAIT_MS = 60_000;

const random = seeded(firstSeed).fraction;
const pick = <T>(items: readonly T[]): T => items[Math.floor(random() * items.length)] as T;
const words = (count: number): string =>
  Array.from({ length: count }, () => `w${Math.floor(5000 ** random()).toString(36)}x`).join(" ");

function report(figure: string, target: string, met: boolean): void {
  console.log(`${figure}; target ${target}: ${met ? "met" : "MISSED"}`);
  if (!met) process.exitCode = 1;
}

const machine = new Machine();
/** Each write begins with a word that no other has. */
const writes: { door: Door; scopeId: string; mark: string; text: string; succeeded: boolean }[] = [];

async function work(end: number): Promise<void> {
  const repositories = ["app", "api", "site"].map((name) => machine.repository(name));
  const sessions = Array.from({ length: SESSIONS }, async (_, number) => {
    const [door, repository] = [DOORS[number % DOORS.length] as Door, pick(repositories)];
    const session = door.open(machine, repository, `session-${number}`);
    for (let turn = 0; Date.now() < end; turn++) {
      const mark = `mark${(number * 1e6 + turn).toString().replace(/\d/g, (digit) => "bcfhjkmpqv".charAt(+digit))}`;
      const text = `${mark} ${words(10 + Math.floor(random() * 60))}`;
      writes.push({ door, scopeId: repository.scopeId, mark, text, succeeded: await session.write(text) });
      await sleep(random() * (door.name === "cli" ? 4000 : 1000));
    }
    await session.close();
  });
  await Promise.all(sessions);
}

async function killAtRandom(end: number): Promise<void> {
  const kills = { runtime: 0, others: 0 };
  while (Date.now() < end) {
    await sleep(random() * 4000);
    const runtime = random() < 0.4 ? machine.runtime() : undefined;
    if (runtime) kills.runtime += Number(process.kill(runtime.pid, "SIGKILL"));
    else kills.others += Number(pick([...machine.children])?.kill("SIGKILL") ?? false);
  }
  const figure = `kill -9: ${kills.runtime} of the runtime, ${kills.others} of other processes`;
  report(figure, "some of each", kills.runtime > 0 && kills.others > 0);
}

/** The first third is left out: a new process grows until its heap has found its size. */
async function watchMemory(end: number): Promise<void> {
  const samples: { pid: number; megabytes: number }[] = [];
  for (; Date.now() < end; await sleep(1000)) samples.push(...[machine.runtime() ?? []].flat());
  const third = Math.floor(samples.length / 3);
  const [middle, last] = [samples.slice(third, -third), samples.slice(-third)].map((part) =>
    median(part.map(({ megabytes }) => megabytes)),
  ) as [number, number];
  const unbroken = new Set(samples.slice(third).map(({ pid }) => pid)).size === 1;
  report(
    `runtime under load: ${middle.toFixed(0)} MB, then ${last.toFixed(0)} MB${unbroken ? "" : ", but it restarted"}`,
    `at most ${MAX_GROWTH * 100}% more`,
    unbroken && last <= middle * (1 + MAX_GROWTH),
  );
}

async function checkProcesses(): Promise<void> {
  const start = Date.now();
  while (machine.processes().length > 0 && Date.now() - start < EXIT_WAIT_MS) await sleep(500);
  const left = machine.processes().length;
  report(
    `processes left ${((Date.now() - start) / 1000).toFixed(0)} s after the last session: ${left}`,
    "0",
    left === 0,
  );
}

async function checkData(): Promise<void> {
  const database = new Database(machine.paths.database, { readonly: true });
  const column = (sql: string): unknown[] => database.prepare(sql).pluck().all();
  const integrity = [...column("PRAGMA integrity_check"), ...column("PRAGMA foreign_key_check")].join("; ");
  const contents = new Set(column("SELECT content FROM sources UNION ALL SELECT content FROM memories"));
  const rows = column("SELECT 'source' || id FROM sources UNION ALL SELECT 'memory' || id FROM memories ORDER BY 1");
  const entries = column("SELECT kind || row_id FROM search_entries ORDER BY 1");
  database.close();
  report(`integrity check: ${integrity}`, "ok", integrity === "ok");

  for (const door of DOORS) {
    const tried = writes.filter((write) => write.door === door);
    const succeeded = tried.filter((write) => write.succeeded);
    const lost = succeeded.filter(({ text }) => !contents.has(text)).length;
    if (door.acknowledges) {
      const figure = `${door.name}: ${succeeded.length} of ${tried.length} writes acknowledged, ${lost} of those lost`;
      report(figure, "0 lost", lost === 0 && succeeded.length > 0);
    } else {
      const captured = tried.filter(({ text }) => contents.has(text)).length;
      report(
        `${door.name}: ${captured} of ${tried.length} turns captured`,
        "some, as capture fails open",
        captured > 0,
      );
    }
  }

  const { ledger, recall, close } = await openCortex(machine.env);
  const stored = writes.filter(({ text }) => contents.has(text));
  let found = 0;
  for (const { scopeId, mark } of stored) {
    const { hits } = await recall.search(ledger, { scope_id: scopeId, query: mark });
    found += Number(hits.some(({ content }) => content.includes(mark)));
  }
  await close();
  report(
    `index: ${entries.length} entries for ${rows.length} rows, and search finds ${found} of ${stored.length} writes`,
    "all",
    String(entries) === String(rows) && found === stored.length,
  );
}

try {
  for (const host of ["claude-code", "codex", "opencode"]) {
    if ((await machine.cortex(["setup", host])) === undefined) throw new Error(`cortex setup ${host} failed`);
  }
  const end = Date.now() + seconds * 1000;
  await Promise.all([work(end), killAtRandom(end - seconds * 500).then(() => watchMemory(end))]);
  await checkProcesses();
  await checkData();
} finally {
  for (const { pid } of machine.processes()) process.kill(pid, "SIGKILL");
  if (process.exitCode) console.log(`The home is kept in ${machine.home}`);
  else rmSync(machine.home, { recursive: true, force: true });
}
