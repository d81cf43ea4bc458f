import { expect, test } from "vitest";
import { ClaudeCode, createWorld, read, shell, subagent, task, write } from "./harness/index.js";

const [OPUS, SONNET, HAIKU] = ["claude-opus-5-6", "claude-sonnet-5-5", "claude-haiku-4-5"];
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

const limited = (headers = {}) => ({ status: 429, headers, error: { message: "slow down" } });
const modelsOf = (requests) => requests.map(({ model }) => model);
/** Newer models are told a change of effort with a message, and the last word counts. */
const effortOf = ({ body, effort }) =>
  JSON.stringify(body.messages)
    .match(/(?<="effort":")\w+/g)
    ?.at(-1) ?? effort;
const noticesOf = ({ stdout }) => [...stdout.matchAll(/"ui_log".*?"text":"(Cortex[^"]*)/g)].map((match) => match[1]);

async function setUp(config = {}) {
  const world = await createWorld({ config, homeName: "my home" });
  const host = new ClaudeCode(world);
  await host.setup();
  const cooldownFile = `${world.cortexHome}/model-cooldowns.json`;
  const resting = () => JSON.parse(world.read(cooldownFile) ?? "{}");
  return { world, host, cwd: world.repo("app"), resting, wake: () => world.write(cooldownFile, "{}") };
}

test("ulw and think raise the effort for their turn alone", async () => {
  const { host, cwd } = await setUp({ profile: "strict" });
  const ultra = await host.run({ cwd, prompt: "ulw fix the login bug", script: [shell("true"), "Fixed."] });
  expect(ultra.requests.map(effortOf)).toEqual(["high", "high"]);
  const plain = await host.run({ cwd, prompt: "thanks", resume: ultra.sessionId, script: ["Welcome."] });
  expect(effortOf(plain.last)).toBe("medium");
  const thinking = await host.run({ cwd, prompt: "think about the cache", script: ["Thought."] });
  expect(thinking.last.effort).toBe("high");
});

test("a turn outlives a 429 with its attachments, and the chosen model returns after Retry-After", async () => {
  const fallback_models = ["openai/unreachable", "anthropic/misspelt", `anthropic/${SONNET}`];
  const { world, host, cwd, resting, wake } = await setUp({ fallback_models });
  const first = await host.run({
    cwd,
    prompt: "copy the picture",
    script: [
      shell(`echo ${PIXEL} | base64 -d > dot.png`),
      read("dot.png"),
      limited({ "retry-after": "600" }),
      // After a 404 the host tries once more, without streaming.
      ...Array(2).fill({ status: 404, error: { message: "model: misspelt" } }),
      write("done.txt", "1"),
      "Copied.",
    ],
  });
  expect(modelsOf(first.requests)).toEqual([OPUS, OPUS, OPUS, "misspelt", "misspelt", SONNET, SONNET]);
  expect(first.last.raw).toContain('"media_type":"image/png"');
  expect(first.stdout).not.toContain("API Error");
  expect(world.read(`${cwd}/done.txt`)).toBe("1");
  expect(noticesOf(first)).toEqual([expect.stringContaining(`goes on with anthropic/${SONNET}`)]);
  expect(Object.keys(resting())).toEqual([`anthropic/${OPUS}`]);
  expect(resting()[`anthropic/${OPUS}`] - Date.now()).toBeGreaterThan(300_000);
  expect(resting()[`anthropic/${OPUS}`] - Date.now()).toBeLessThan(600_001);

  world.configure({ fallback_models: [`anthropic/${SONNET}`] });
  const other = await host.run({
    cwd,
    prompt: "in another session",
    script: [task("job-look"), () => wake() && shell("true"), "Looked."],
    branches: [subagent("job-look", ["Nothing there."])],
  });
  expect(modelsOf(other.allRequests)).toEqual(Array(4).fill(SONNET));
  const later = await host.run({ cwd, prompt: "and now?", resume: other.sessionId, script: [shell("true"), "Fine."] });
  expect([modelsOf(later.requests), noticesOf(later)]).toEqual([[OPUS, OPUS], [`Cortex: back on anthropic/${OPUS}.`]]);
});

test("a sub-agent follows its own chain, a bad request none, and a spent chain ends the turn", async () => {
  const agents = { oracle: { fallback_models: [`anthropic/${HAIKU}`] } };
  const { host, cwd, resting, wake } = await setUp({ fallback_models: [`anthropic/${SONNET}`], agents });
  const bad = { status: 400, error: { message: "that is no request" } };
  const refused = await host.run({ cwd, prompt: "hello", script: Array(30).fill(bad), mayFail: true });
  expect([refused.code, modelsOf(refused.requests).includes(SONNET), resting()]).toEqual([1, false, {}]);

  const delegated = await host.run({
    cwd,
    prompt: "ask for advice",
    script: [task("job-advise", "cortex:oracle"), "Advised."],
    branches: [subagent("job-advise", [{ status: 529 }, "Sound."])],
  });
  expect(modelsOf(delegated.allRequests)).toEqual([OPUS, OPUS, HAIKU, OPUS]);
  expect(delegated.last.results[0]).toContain("Sound.");

  wake();
  const spent = await host.run({ cwd, prompt: "hello", script: [limited(), { status: 524 }], mayFail: true });
  expect([spent.code, modelsOf(spent.requests)]).toEqual([1, [OPUS, SONNET]]);
  expect(JSON.parse(spent.stdout.match(/^.*"type":"result".*$/m)[0]).result).toContain("no fallback model is left");
});

// In the terminal, because `claude -p` exits without waiting for the hook that is told of the failure.
test("after a spent balance, the next prompt goes to a stand-in", async () => {
  const { host, cwd, resting } = await setUp({ fallback_models: [`anthropic/${SONNET}`] });
  const broke = { status: 400, error: { message: "Your credit balance is too low to access the Anthropic API." } };
  const terminal = await host.interactive(cwd);
  await terminal.shows(/for shortcuts/);
  host.play({ cwd, prompt: "hello", script: [broke] });
  await terminal.submit("hello");
  await expect.poll(resting, { timeout: 60_000 }).toHaveProperty([`anthropic/${OPUS}`]);
  const next = await host.run({ cwd, prompt: "hello again", script: ["Hello."] });
  expect(modelsOf(next.requests)).toEqual([SONNET]);
});

test("the command hooks work with the mod disabled, and removal takes both plugins away", async () => {
  const { world, host, cwd, resting } = await setUp({ fallback_models: [`anthropic/${SONNET}`] });
  const settings = JSON.parse(world.read(".claude/settings.json"));
  const enabledPlugins = { "cortex-mod@skills-dir": false };
  world.write(".claude/settings.json", JSON.stringify({ ...settings, enabledPlugins }));
  const turn = await host.run({
    cwd,
    prompt: "ulw fix the login bug",
    script: [limited({ "retry-after": "1" }), "Fixed."],
  });
  expect(turn.last.text).toContain("Ultrawork mode is on");
  expect([modelsOf(turn.requests), turn.last.effort, resting()]).toEqual([[OPUS, OPUS], "medium", {}]);
  expect((await world.cortex(["doctor"], { cwd })).stdout).toContain("the mod is disabled");

  await host.setup("--remove");
  expect((await world.exec("ls", [".claude/skills"])).stdout).toBe("");
});
