// What Cortex costs the real OpenCode: bytes in the opening request, the time from launch to that request with the
// runtime warm, and the delay of a prompt with the runtime hung or dead. Bare and set-up runs take turns.
// Usage: npm run build && npx tsx bench/opencode-overhead.ts [ROUNDS], after "npm install --ignore-scripts" in e2e/.

import { OpenCode, OpenCodeServer } from "../e2e/harness/drivers/opencode.js";
import { World } from "../e2e/harness/world.js";
import { median } from "./support/statistics.js";

const rounds = Number(process.argv[2] ?? 21);

/** The first request of a new session: its size, and how long it took to come. */
async function opening(host: OpenCode, cwd: string): Promise<{ bytes: number; ms: number }> {
  const start = performance.now();
  let ms = Number.NaN;
  const answer = (): string => {
    ms = performance.now() - start;
    return "Hello.";
  };
  const { last } = await host.run({ cwd, prompt: "say hello", script: [answer] });
  return { bytes: Buffer.byteLength(last.raw), ms };
}

// Replies and prompts are not kept, so that every round sends the same request: recall has a budget of its own.
const config = { capture: { prompts: false, replies: false }, fallback_models: ["scripted/m2"] };
const [bare, cortex] = [await World.create(), await World.create({ config })];
try {
  const sides = [bare, cortex].map((world) => ({
    host: new OpenCode(world),
    cwd: world.repo("app", { "README.md": "# App\n" }),
    runs: [] as { bytes: number; ms: number }[],
  }));
  const [without, withCortex] = sides as [(typeof sides)[0], (typeof sides)[0]];
  await withCortex.host.setup();
  // The first launch makes the host's database, and starts the runtime.
  for (const { host, cwd } of sides) await opening(host, cwd);
  for (let round = 0; round < rounds; round++) {
    for (const { host, cwd, runs } of round % 2 ? sides : sides.toReversed()) runs.push(await opening(host, cwd));
  }
  const of = (side: typeof without, field: "bytes" | "ms"): number => median(side.runs.map((run) => run[field]));
  const added = of(withCortex, "bytes") - of(without, "bytes");
  const ratio = of(withCortex, "ms") / of(without, "ms");
  console.log(`opening request: bare ${of(without, "bytes")} bytes, Cortex adds ${added} (target: at most 10000)`);
  console.log(
    `launch to first request, median of ${rounds}: bare ${of(without, "ms").toFixed(0)} ms, ` +
      `with Cortex ${of(withCortex, "ms").toFixed(0)} ms, ratio ${ratio.toFixed(2)} (target: at most 1.1)`,
  );

  const server = Object.assign(new OpenCodeServer(cortex), { quietMs: 100 });
  await opening(server, withCortex.cwd);
  const well = await opening(server, withCortex.cwd);
  for (const [state, signal] of [
    ["dead", "SIGKILL"],
    ["hung", "SIGSTOP"],
  ] as const) {
    await cortex.cortex(["ensure"]);
    const pid = cortex.runtimePid as number;
    process.kill(pid, signal);
    const { ms } = await opening(server, withCortex.cwd).finally(
      () => state === "hung" && process.kill(pid, "SIGCONT"),
    );
    console.log(`runtime ${state}: a prompt takes ${(ms - well.ms).toFixed(0)} ms longer (target: at most 1500)`);
  }
} finally {
  await Promise.all([bare.close(), cortex.close()]);
}
