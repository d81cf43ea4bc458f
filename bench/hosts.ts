// What Cortex costs the real Gemini CLI, Qwen Code, Copilot CLI and pi: bytes in the opening request, and time before
// that request, at a prompt and around a tool call. Bare and set-up runs take turns, with the runtime warm.
// Usage: npm run bench -- hosts [ROUNDS] [HOST…], with the hosts and CORTEX_TEST_NODE24_BIN as .ci/run has them.
import { join } from "node:path";
import { Copilot } from "../e2e/harness/drivers/copilot.js";
import type { Driver } from "../e2e/harness/drivers/driver.js";
import { Gemini, Qwen } from "../e2e/harness/drivers/gemini.js";
import { Pi } from "../e2e/harness/drivers/pi.js";
import { type Step, shell } from "../e2e/harness/script.js";
import { World } from "../e2e/harness/world.js";
import { median } from "./support/statistics.js";

const MAX_BYTES = 6000;
const CALLS = 10;
const PROMPTS = 31;

interface Subject {
  drive(world: World): Driver;
  /** Where the prompt's script is below the home, and the event that it is sent. pi calls the runtime in its own process. */
  prompt?: { script: string; event: string };
}

const SUBJECTS: Record<string, Subject> = {
  gemini: {
    drive: (world) => new Gemini(world),
    prompt: { script: ".gemini/cortex/scripts/user-prompt-submit.sh", event: "BeforeAgent" },
  },
  qwen: {
    drive: (world) => new Qwen(world),
    prompt: { script: ".qwen/cortex/scripts/user-prompt-submit.sh", event: "UserPromptSubmit" },
  },
  copilot: {
    drive: (world) => new Copilot(world),
    prompt: { script: ".copilot/cortex/scripts/session-start.sh", event: "UserPromptSubmit" },
  },
  pi: { drive: (world) => new Pi(world) },
};

interface Run {
  bytes: number;
  launchMs: number;
  /** From one request to the next, with one command between them. */
  callMs: number[];
}

async function session(host: Driver, cwd: string): Promise<Run> {
  const times = [performance.now()];
  const script = Array.from(
    { length: CALLS + 1 },
    (_, index): Step =>
      () => {
        times.push(performance.now());
        // Hosts take a command that is repeated for a loop.
        return index < CALLS ? shell(`echo ${index}`) : "Hello.";
      },
  );
  const { requests } = await host.run({ cwd, prompt: "say hello", script });
  if (requests.length !== CALLS + 1) throw new Error(`${host.name} sent ${requests.length} requests`);
  const [launchMs = Number.NaN, ...callMs] = times.slice(1).map((time, index) => time - (times[index] as number));
  return { bytes: Buffer.byteLength(requests[0]?.raw ?? ""), launchMs, callMs };
}

/** A headless host takes one prompt, which it cannot time apart from its start. So this runs its hook as it would. */
async function promptMs(world: World, cwd: string, { script, event }: NonNullable<Subject["prompt"]>): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < PROMPTS; round++) {
    const prompt = "Which port does the staging database listen on?";
    const input = JSON.stringify({ hook_event_name: event, session_id: `s${round}`, cwd, prompt });
    const start = performance.now();
    const { stdout } = await world.exec("bash", ["-c", 'exec "$0"', join(world.home, script)], { cwd, input });
    times.push(performance.now() - start);
    if (!stdout.includes("6543")) throw new Error(`the prompt's hook recalled nothing: ${stdout}`);
  }
  return median(times);
}

async function measure(name: string, { drive, prompt }: Subject, rounds: number): Promise<void> {
  const worlds = [await World.create(), await World.create()] as const;
  try {
    const side = (world: World) => ({ host: drive(world), runs: [] as Run[], world });
    const [bare, cortex] = [side(worlds[0]), side(worlds[1])];
    await cortex.host.setup();
    // The first round starts the runtime and fills the host's caches. Each has a new repository, with nothing to recall.
    for (let round = 0; round <= rounds; round++) {
      for (const { host, runs, world } of round % 2 ? [bare, cortex] : [cortex, bare]) {
        const run = await session(host, world.repo(`app${round}`, { "README.md": "# App\n" }));
        if (round > 0) runs.push(run);
      }
    }
    const compare = (pick: (run: Run) => number | number[]): [number, number] => {
      const without = median(bare.runs.flatMap(pick));
      return [Math.round(without), Math.round(median(cortex.runs.flatMap(pick)) - without)];
    };
    const line = (what: string, [without, added]: [number, number], unit: string): void =>
      console.log(`${name}: ${what}: bare ${without} ${unit}, Cortex adds ${added}`);
    const bytes = compare((run) => run.bytes);
    line("opening request", bytes, "bytes");
    line(
      "launch to that request",
      compare((run) => run.launchMs),
      "ms",
    );
    line(
      "a tool call",
      compare((run) => run.callMs),
      "ms",
    );
    if (bytes[1] > MAX_BYTES) {
      console.error(`${name}: more than ${MAX_BYTES} bytes are added`);
      process.exitCode = 1;
    }
    if (!prompt) return;
    const cwd = cortex.world.repo("shop");
    await cortex.world.cortex(["save", "Staging port", "The staging database listens on port 6543."], { cwd });
    console.log(
      `${name}: a prompt's hook, with one memory to recall: ${(await promptMs(cortex.world, cwd, prompt)).toFixed(0)} ms`,
    );
  } finally {
    await Promise.all(worlds.map((world) => world.close()));
  }
}

const [rounds = "7", ...chosen] = process.argv.slice(2);
for (const name of chosen.length > 0 ? chosen : Object.keys(SUBJECTS)) {
  const subject = SUBJECTS[name];
  if (!subject) throw new Error(`There is no host "${name}". Choose from: ${Object.keys(SUBJECTS).join(", ")}`);
  await measure(name, subject, Number(rounds));
}
