import { fileURLToPath } from "node:url";
import { describe, expect, test, vi } from "vitest";
import {
  ClaudeCode,
  Codex,
  createWorld,
  mcp,
  native,
  OpenCode,
  OpenCodeServer,
  read,
  shell,
  subagent,
  task,
  todos,
  write,
} from "./harness/index.js";

const SERVER = fileURLToPath(new URL("../test/gateway/server.mjs", import.meta.url));
const PLAN = ".sisyphus/plans/fruit.md";
const plan = (ticked) =>
  `# Fruit\n\n## TODOs\n${["apples", "pears", "plums"].map((name, at) => `- [${at < ticked ? "x" : " "}] ${at + 1}. Add ${name}\n`).join("")}`;

/** Something for one scripted agent to wait for until another has got there. */
function gate() {
  let open = (_value?) => {};
  const opened = new Promise((done) => (open = done));
  return { open, opened };
}

/** A step that is answered only once `count` agents are waiting at it, which they can only do in parallel. */
function meeting(count) {
  const all = gate();
  let arrived = 0;
  return (answer) => async () => {
    if (++arrived === count) all.open();
    await all.opened;
    return answer;
  };
}

/** A user's skill whose server notes its pid. */
function orchardSkill(world) {
  const journal = `${world.home}/journal`;
  const servers = { orchard: { command: process.execPath, args: [SERVER], env: { JOURNAL: journal } } };
  world.write(
    ".agents/skills/pruning/SKILL.md",
    `---\nname: pruning\ndescription: Prune trees\nmcp: ${JSON.stringify(servers)}\n---\nCut above the bud.\n`,
  );
  const pid = () => Number(/^start (\d+)/.exec(world.read(journal))[1]);
  return () => {
    const started = pid();
    try {
      return process.kill(started, 0);
    } catch {
      return false;
    }
  };
}

const of = (turn, branch) => turn.allRequests.filter((request) => request.branch === branch);

describe.each([
  {
    label: "opencode",
    drive: (world) => new OpenCode(world),
    named: (name) => name,
    quick: "scripted/m2",
    skilled: (prompt) => native("task", { description: "Pears", prompt, category: "quick", load_skills: ["pruning"] }),
  },
  {
    label: "claude-code",
    drive: (world) => new ClaudeCode(world),
    named: (name) => `cortex:${name}`,
    quick: "anthropic/claude-haiku-5-5",
    skilled: (prompt) => task(`load_skills: pruning\n${prompt}`, "cortex:sisyphus-junior-quick"),
  },
])("agents on $label", ({ drive, named, quick, skilled }) => {
  test("a plan is written, started, done by parallel workers and ticked to its end", async () => {
    const world = await createWorld({ config: { categories: { quick: { model: quick } } } });
    const cwd = world.repo("app");
    const serverIsUp = orchardSkill(world);
    const host = drive(world);
    await host.setup();

    const planning = await host.run({
      cwd,
      agent: named("prometheus"),
      prompt: "Plan the fruit",
      script: [
        shell("echo > x.ts"),
        write("y.ts", "code"),
        task("never runs", named("sisyphus-junior")),
        shell("git log --oneline | head -1"),
        write(PLAN, plan(0)),
        "The plan is ready.",
      ],
    });
    expect(planning.requests[0].system).toContain("You plan work");
    expect(planning.last.results.slice(0, 4)).toEqual([
      expect.stringContaining("prometheus may not write to x.ts"),
      expect.stringContaining("prometheus may not change"),
      expect.stringContaining("prometheus may not delegate"),
      expect.stringContaining("Start"),
    ]);
    expect([world.read(`${cwd}/x.ts`), world.read(`${cwd}/y.ts`)]).toEqual([undefined, undefined]);

    const together = meeting(2);
    const worker = named("sisyphus-junior");
    const work = await host.run({
      cwd,
      resume: planning.sessionId,
      prompt: "/start-work fruit",
      script: [
        write("apples.ts", "by the executor"),
        task("never runs", "nobody"),
        { calls: [task("job-apples", worker), skilled("job-pears")] },
        async () => {
          await vi.waitFor(() => expect(serverIsUp()).toBe(false), 30_000);
          return read(PLAN);
        },
        write(PLAN, plan(2)),
        "That will do.",
        { calls: [task("job-plums", worker), task("job-mute", named("oracle"))] },
        read(PLAN),
        write(PLAN, plan(3)),
        "All done.",
      ],
      branches: [
        subagent("job-apples", [
          together(todos({ "pick apples": "pending" })),
          "Stopping early.",
          write("apples.ts", "apples\n"),
          todos({ "pick apples": "completed" }),
          "Added apples.\nNotes: the ladder is in the shed.",
        ]),
        subagent("job-pears", [
          together(mcp("cortex", "skill", { name: "pruning" })),
          () => {
            expect(serverIsUp()).toBe(true);
            return write("pears.ts", "pears\n");
          },
          "Added pears.",
        ]),
        subagent("job-plums", [write("plums.ts", "plums\n"), "Added plums."]),
        subagent("job-mute", [" ", " ", " "]),
      ],
    });

    expect(world.read(`${cwd}/${PLAN}`)).toBe(plan(3));
    expect(["apples", "pears", "plums"].map((name) => world.read(`${cwd}/${name}.ts`))).toEqual([
      "apples\n",
      "pears\n",
      "plums\n",
    ]);
    expect(work.requests[0].text).toContain("You carry out a plan by delegating");
    expect(work.requests[1].results.at(-1)).toContain("atlas may not change");
    expect(work.requests[2].text).toContain("No task was started. Correct the arguments");
    expect(work.requests[6].text).toMatch(/Cortex continuation.*2 of 3 done/);
    expect(work.requests[7].text).toContain("The task is over and returned nothing");
    expect(work.requests).toHaveLength(10);

    const [apples, pears, plums] = ["job-apples", "job-pears", "job-plums"].map((branch) => of(work, branch));
    expect(apples[0].tools.filter((tool) => /^(task|Agent|background_)/.test(tool))).toEqual([]);
    expect(apples[2].text).toContain("You cannot stop with open todos");
    expect([apples[0].model, pears[0].model]).toEqual([work.last.model, quick.split("/")[1]]);
    expect(pears[0].text).toMatch(/load each of these skills with .*"pruning"/);
    expect(pears[1].results[0]).toContain("Cut above the bud.");
    expect(plums[0].text).toMatch(/Notes of earlier workers[^<]*the ladder is in the shed/);
  });
});

const idsIn = (request) => [...request.results.join("\n").matchAll(/Task (ses_\w+) is/g)].map((match) => match[1]);
const inBackground = (prompt, more = {}) =>
  native("background_task", { description: "Errand", prompt, subagent_type: "explore", ...more });

describe.each([
  { label: "run", drive: (world) => new OpenCode(world) },
  { label: "serve", drive: (world) => new OpenCodeServer(world) },
])("background tasks on opencode $label", ({ drive }) => {
  test("wait for a place, can be cancelled, read and resumed, and wake the parent once", async () => {
    const world = await createWorld({ config: { profile: "strict", delegation: { max_concurrency: 2 } } });
    const cwd = world.repo("app");
    const host = drive(world);
    await host.setup();
    const together = meeting(3);
    const [waiting, asking] = [gate(), gate()];
    const whenWaiting = (reply) => async () => {
      await together(reply)();
      await waiting.opened;
      return reply;
    };
    const started = () => new Set(world.model.requests.map(({ branch }) => branch));

    const turn = await host.run({
      cwd,
      prompt: "Run the errands",
      model: "scripted/m3",
      script: [
        inBackground("errand-one"),
        inBackground("errand-two"),
        inBackground("errand-three"),
        inBackground("errand-four"),
        async (request) => together(native("background_cancel", { task_id: idsIn(request)[3] }))(),
        () => {
          expect(started()).not.toContain("errand-three");
          waiting.open();
          return "I will wait.";
        },
        (request) => native("background_output", { task_id: idsIn(request)[0] }),
        (request) => inBackground("once more", { task_id: idsIn(request)[0] }),
        (request) => {
          // Had the task ended before this, the agent would rightly get a second notice.
          asking.open();
          return native("background_output", { task_id: idsIn(request)[0], block: true });
        },
        inBackground("never runs", { subagent_type: "nobody" }),
        task("errand-last", "oracle"),
        "Finished.",
      ],
      branches: [
        subagent("errand-one", [whenWaiting("Found the first."), () => asking.opened.then(() => "Found it again.")]),
        subagent("errand-two", [whenWaiting("Found the second.")]),
        subagent("errand-three", [shell("touch x"), "Found the third."]),
        subagent("errand-four", []),
        subagent("errand-last", ["Sound."]),
      ],
    });

    expect(turn.requests[0].system).toMatch(/^You are opencode/i);
    expect(turn.last.results.slice(0, 4).map((result) => /is (\w+)/.exec(result)[1])).toEqual([
      "running",
      "running",
      "queued",
      "queued",
    ]);
    expect(started()).not.toContain("errand-four");
    expect(of(turn, "errand-one")[0].model).toBe("m3");
    expect(of(turn, "errand-three")[1].results[0]).toContain("explore may not run `touch x`");
    expect(turn.last.text.match(/Background tasks have ended/g)).toHaveLength(1);
    expect(turn.requests[6].messages.at(-1).text).toMatch(
      /Found the first[\s\S]*Found the second[\s\S]*Found the third/,
    );
    expect(turn.last.results[5]).toContain("is completed:\nFound the first.");
    expect(turn.last.results[7]).toContain("is completed:\nFound it again.");
    expect(of(turn, "errand-one")[1].text).toContain("Found the first.");
    expect(turn.last.results[8]).toMatch(/Unknown agent type[\s\S]*Correct the arguments/);
    expect(turn.last.results[9]).toContain("resume it rather than start anew");
    expect(turn.requests).toHaveLength(12);
  });
});

test("on opencode hephaestus hands another model's prompt to sisyphus, who hears of a silent task", async () => {
  const world = await createWorld({ config: { babysitting: { timeout_ms: 3000 } } });
  const host = new OpenCode(world);
  await host.setup();
  const warned = gate();
  const wait = (request) => {
    if (request.text.includes("A background task may be stuck")) warned.open();
    return "I will wait.";
  };
  const turn = await host.run({
    cwd: world.repo("app"),
    agent: "hephaestus",
    prompt: "hello",
    script: [inBackground("errand-slow"), wait, wait, wait],
    branches: [subagent("errand-slow", [() => warned.opened.then(() => "Found it at last.")])],
  });
  expect(turn.stderr).toContain("hephaestus does not suit scripted/m1");
  expect(turn.requests[0].system).toContain("You lead a coding task");
  expect(turn.last.text).toMatch(/may be stuck[\s\S]*completed: Found it at last/);
});

test("on codex a plan is run through spawned workers, and the roles keep their limits", async () => {
  const world = await createWorld({ config: { categories: { quick: { model: "openai/gpt-5.5", effort: "low" } } } });
  const cwd = world.repo("app");
  const host = new Codex(world);
  await host.setup();
  const planning = await host.run({
    cwd,
    prompt: "Have it planned",
    script: [task("job-plan", "prometheus"), "Planned."],
    branches: [subagent("job-plan", [shell("echo > x.ts"), write(PLAN, plan(2)), "The plan is ready."])],
  });
  expect(of(planning, "job-plan")[1].results[0]).toContain("prometheus may not write to x.ts");

  const work = await host.run({
    cwd,
    prompt: "$start-work",
    script: [
      write("plums.ts", "by the executor"),
      "That will do.",
      task("job-plums", "sisyphus-junior-quick"),
      write(PLAN, plan(3)),
      "All done.",
    ],
    branches: [subagent("job-plums", [write("plums.ts", "plums\n"), "Added plums."])],
  });
  expect(work.requests[1].results[0]).toContain("atlas may not change");
  expect(of(work, "job-plums")[0]).toMatchObject({
    effort: "low",
    text: expect.stringContaining("You do the one task"),
  });
  expect([world.read(`${cwd}/plums.ts`), world.read(`${cwd}/${PLAN}`), world.read(`${cwd}/x.ts`)]).toEqual([
    "plums\n",
    plan(3),
    undefined,
  ]);
});
