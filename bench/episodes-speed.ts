// Times what reads episodes in a large scope, beside an ordinary prompt's context in the same scope.
// Usage: npx tsx bench/episodes-speed.ts [SESSIONS]     each has 10 tasks and 200 sources
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pastError } from "../src/recall/episodes/past-errors.js";
import { listHistory, readSession } from "../src/recall/episodes/sessions.js";
import { why } from "../src/recall/why/why.js";
import { openCortex } from "../src/runtime/cortex.js";
import { agent, edited, failed, ran, recordSession, user } from "../test/support/sessions.js";

const sessions = Number(process.argv[2] ?? 500);
const home = mkdtempSync(join(tmpdir(), "cortex-bench-"));
const cortex = await openCortex({ HOME: home, CORTEX_HOME: join(home, "cortex") });
const { ledger, recall } = cortex;
const scopeId = "bench";

const task = (name: string) => [
  user(`Make ${name} stream its rows`),
  failed("npm test", `Error: Cannot find module '${name}'`),
  ...Array.from({ length: 8 }, (_, index) => [
    agent(`Let me look at part ${index} of ${name}, to see how it buffers what it reads.`),
    index % 2 ? ran(`grep -rn ${name} src/part${index}`) : edited(`src/${name}.ts`, "", `const ${name}${index} = 1;`),
  ]).flat(),
  ran("npm test"),
  agent(`${name} now streams its rows, because the buffer ran out of memory.`),
];
for (let index = 0; index < sessions; index++) {
  const steps = Array.from({ length: 10 }, (_, each) => task(`unit${index}x${each}`)).flat();
  const start = new Date(Date.now() - (sessions - index) * 4 * 3_600_000).toISOString();
  await recordSession({ cortex, scopeId, root: home }, `session-${index}`, steps, start);
}

const context = (query: string) => recall.context(ledger, { scope_id: scopeId, query });
const error = (name: string) => pastError(ledger, scopeId, [`Error: Cannot find module '${name}'`], { id: "new" });
const cases: Record<string, () => Promise<unknown>> = {
  "an ordinary prompt (baseline)": () => context("Why does unit3x4 stream its rows?"),
  "what did we do yesterday?": () => context("What did we do yesterday?"),
  "what did we do last week?": () => context("What did we do last week?"),
  "an error that was got past": () => error("unit3x4"),
  "an error never seen": () => error("left-pad"),
  "session list": () => listHistory(ledger, scopeId, { limit: 20 }),
  "session show": () => readSession(ledger, scopeId, { id: "s50" }),
  "why PATH": () => why(ledger, scopeId, { place: "src/unit3x4.ts" }),
};
console.log(`${sessions * 200} sources; median of 9, in ms of CPU time`);
for (const [name, work] of Object.entries(cases)) {
  const times: number[] = [];
  for (let run = 0; run < 9; run++) {
    const before = process.cpuUsage();
    await work();
    const { user: inUser, system } = process.cpuUsage(before);
    times.push((inUser + system) / 1000);
  }
  console.log(`${(times.sort((a, b) => a - b)[4] as number).toFixed(1).padStart(8)}  ${name}`);
}
await cortex.close();
rmSync(home, { recursive: true });
