// Times the read hook in a scope where every memory cites code, and the search for moved code in a large project.
// Usage: npx tsx bench/citations-speed.ts [MEMORIES] [FILES]
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { citedMemories } from "../src/features/memory/cited-memories.js";
import { claudeCodeProfile } from "../src/hosts/claude-code/profile.js";
import { MEMORIES } from "../src/memory/kinds/memory.js";
import { put } from "../src/memory/revisions.js";
import { BLANK_STATE } from "../src/model/memory.js";
import { HookEngine } from "../src/pipeline/engine.js";
import type { HookEvent } from "../src/pipeline/events.js";
import { checkCitations } from "../src/recall/citations/check.js";
import { citeCode } from "../src/recall/citations/cite.js";
import { openCortex } from "../src/runtime/cortex.js";

const [memories = 100_000, files = 20_000] = process.argv.slice(2).map(Number);
const SCOPE = "bench";
const READS = 200;
const home = realpathSync(mkdtempSync(join(tmpdir(), "cortex-bench-")));
const root = join(home, "project");
const pathOf = (file: number): string => `d${file % 200}/f${file}.ts`;
const cortex = await openCortex({ HOME: home, CORTEX_HOME: join(home, "cortex") });

async function time(name: string, runs: number, work: (run: number) => Promise<unknown>): Promise<void> {
  const times: number[] = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await work(run);
    times.push(performance.now() - start);
    await sleep(1);
  }
  times.sort((a, b) => a - b);
  const at = (share: number): string | undefined => times[Math.floor((runs - 1) * share)]?.toFixed(2);
  console.log(`${name}: p50 ${at(0.5)} ms, p95 ${at(0.95)} ms`);
}

try {
  for (let file = 0; file < files; file++) {
    const path = join(root, pathOf(file));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, Array.from({ length: 100 }, (_, line) => `register(${file}, ${line}, handler);\n`).join(""));
  }
  execFileSync("git", ["init", "--quiet"], { cwd: root });
  // The first half of the files is cited.
  const specs = Array.from({ length: files / 2 }, (_, file) => `${pathOf(file)}:5-15`);
  const citations = citeCode(root, specs);
  const citationOf = (file: number) => citations.slice(file, file + 1);
  for (let start = 0; start < memories; start += 1000) {
    await cortex.ledger.write(SCOPE, async (write) => {
      for (let n = start; n < Math.min(memories, start + 1000); n++) {
        const fields = { title: `Note ${n}`, content: `Handler ${n}`, citations: citationOf(n % citations.length) };
        await put(write, MEMORIES, {}, { state: { ...BLANK_STATE, ...fields } });
      }
    });
  }

  const engines = { bare: new HookEngine(cortex, []), hooked: new HookEngine(cortex, [citedMemories]) };
  const read = (engine: HookEngine, file: number): Promise<unknown> => {
    const session = { host: "claude-code", id: "bench", cwd: root } as const;
    const call = { kind: "read", path: pathOf(file), id: "call", name: "Read", args: {} } as const;
    const event: HookEvent = { type: "PostToolUse", session, call, output: "", failed: false };
    return engine.run(event, {
      host: claudeCodeProfile,
      explicitScope: SCOPE,
    });
  };
  await time("read, without the hook", READS, (run) => read(engines.bare, run));
  await time("read of an uncited file", READS, (run) => read(engines.hooked, files - 1 - run));
  await time("read that brings up memories", READS, (run) => read(engines.hooked, run));
  await Promise.all(Object.values(engines).map((engine) => engine.flush()));

  await time("check, file unchanged", READS, (run) => checkCitations(root, citationOf(run)));
  await time("first check after a rename", 5, async (run) => {
    renameSync(join(root, pathOf(run)), join(root, `moved${run}.ts`));
    await checkCitations(root, citationOf(run));
  });
} finally {
  await cortex.close();
  rmSync(home, { recursive: true, force: true });
}
