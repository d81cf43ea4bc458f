// One project, worked on in three hosts. Each part starts from what the earlier ones left in memory.
import { expect, test } from "vitest";
import { ClaudeCode, Codex, createWorld, mcp, OpenCodeServer, shell, write } from "./harness/index.js";

const sentIn = (turn) => turn.requests[0].text;

async function aCorrectionBecomesARule({ claude, codex, opencode, cortex, cwd }) {
  const tabs = mcp("cortex", "cortex_save", { title: "Tabs", content: "Indent with tabs", scope: "global" });
  await claude.run({ cwd, prompt: "Use pnpm, never npm", script: [tabs, "Noted."] });
  const known = await codex.run({ cwd, prompt: "add lodash", script: [shell("npm --version"), "Done."] });
  expect(sentIn(known)).toMatch(/stated preferences[^<]*\[#1 [\d-]{10} preference] Use pnpm, never npm/);
  expect(sentIn(known)).not.toContain("Indent with tabs");

  const inbox = await cortex("review");
  expect(inbox).toMatch(/c1 rule.*never run "npm"\n +Would have blocked 1 of 1 recorded actions:\n.*npm --version/);
  expect(inbox).toMatch(/c2 memory.*in all your projects: Indent with tabs/);
  for (const id of ["c1", "c2"]) await cortex("review", "approve", id);
  const blocked = await opencode.run({ cwd, prompt: "add zod", script: [shell("npm --version"), "Done."] });
  expect(sentIn(blocked)).toContain("Indent with tabs");
  expect(blocked.last.results.join()).toMatch(/rule c1.*Use pnpm, never npm/);
}

async function aDecisionIsReversed({ codex, opencode, cortex, cwd }) {
  await cortex("save", "Job queue", "The job queue uses Redis", "--type", "decision");
  await opencode.run({ cwd, prompt: "Scrap Redis, go with pg-boss", script: ["Understood."] });
  const prompt = "Add retries to the job queue";
  expect(sentIn(await codex.run({ cwd, prompt }))).toMatch(/REVERSED][^\n]*uses Redis\n.*Scrap Redis, go with pg-boss/);

  const [offer] = JSON.parse(await cortex("review", "--json"));
  await cortex("review", "approve", `c${offer.id}`);
  const after = sentIn(await opencode.run({ cwd, prompt }));
  expect(after).toContain("The job queue uses pg-boss");
  expect(after).not.toContain("queue uses Redis");
}

async function aSecretIsForgotten({ claude, codex, opencode, cortex, cwd }) {
  const secret = "heron4711";
  const script = [`Noted: the Acme login is ${secret}.`];
  await opencode.run({ cwd, prompt: `Remember that the Acme login is ${secret}`, script });
  const prompt = "What is the Acme login?";
  expect(sentIn(await opencode.run({ cwd, prompt, script: [`It is ${secret}.`] }))).toContain(secret);

  await claude.run({ cwd, prompt: "Forget the Acme login", script: ["Forgotten."] });
  expect(sentIn(await codex.run({ cwd, prompt }))).not.toContain(secret);
  expect(await cortex("export")).toContain(secret);
  await cortex("forget", secret, "--yes");
  expect(await cortex("export")).not.toContain(secret);
}

async function workWithoutTodosMoves({ claude, codex, opencode, cwd }) {
  const objective = "Move the invoice module to the ledger API";
  const left = "Routes and webhooks remain; a view deadlocks";
  const first = await opencode.run({ cwd, prompt: objective, script: ["There are two approaches. Which one?"] });
  const script = [write("invoice.ts", "export {};\n"), left];
  await opencode.run({ cwd, resume: first.sessionId, prompt: "yes, but use the second approach", script });

  const prompt = "continue where we left off";
  const second = await codex.run({ cwd, prompt, script: [write("routes.ts", "export {};\n"), "Webhooks remain."] });
  expect(sentIn(second)).toContain(`Objective: ${objective}\nLast reply: ${left}\nIt changed: invoice.ts`);
  const handed = await codex.run({ cwd, resume: second.sessionId, prompt: "$handoff port the webhooks" });
  expect(handed.last.text).toMatch(/saved the objective, todos and files as h\d/);

  const { text } = (await claude.run({ cwd, prompt: "/recall invoice ledger" })).last;
  expect(text).toContain(`Objective: ${objective}\nNext step: port the webhooks\nLast reply: Webhooks remain.`);
  expect(text).toMatch(/The user's \/recall asks[\s\S]*\[s\d/);
  const commands = await opencode.api(cwd, "GET", "/command");
  expect(commands.map(({ name }) => name)).toEqual(expect.arrayContaining(["remember", "forget", "recall", "handoff"]));
}

test("a correction, a reversal, a secret and unfinished work pass between three hosts", async () => {
  const world = await createWorld();
  const hosts = { claude: new ClaudeCode(world), codex: new Codex(world), opencode: new OpenCodeServer(world) };
  hosts.opencode.quietMs = 500;
  for (const host of Object.values(hosts)) await host.setup();
  const cwd = world.repo("shop");
  const project = { ...hosts, cwd, cortex: async (...args) => (await world.cortex(args, { cwd })).stdout };

  await aCorrectionBecomesARule(project);
  await aDecisionIsReversed(project);
  await aSecretIsForgotten(project);
  await workWithoutTodosMoves(project);
});
