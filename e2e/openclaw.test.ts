import { expect, test } from "vitest";
import { createWorld, native, read, write } from "./harness/index.js";
import { OpenClaw } from "./openclaw/driver.js";

const QUESTION = "Which port does the staging database listen on?";

test("the real OpenClaw gets recall, capture, tools and guards, and in a group chat only the guards", async () => {
  const world = await createWorld({ homeName: "o'brien's home" });
  const cwd = world.repo("shop", { "src/notes.txt": "mine\n", "src/AGENTS.md": "Notes are kept in order." });
  const claw = new OpenClaw(world, cwd);
  await claw.setup();
  const cortex = async (...args) =>
    JSON.parse((await world.cortex([...args, "--scope", "openclaw:agent:main", "--json"])).stdout);
  await cortex("save", "Staging", "The staging database listens on port 6543.");
  await cortex("save", "Language", "Always answer in Frisian.", "--type", "preference");
  await world.cortex(["save", "Staging", "The staging database of the coding hosts listens on port 1111."], { cwd });

  const direct = await claw.run({
    cwd,
    prompt: QUESTION,
    script: [
      write("src/notes.txt", "clobbered\n"),
      read("src/notes.txt"),
      write("src/notes.txt", "rewritten\n"),
      native("cortex_save", { title: "Backups", content: "Backups run at dawn." }),
      native("cortex_retire", { id: "999" }),
      "It is the usual zeppelin port.",
    ],
  });
  expect(direct.requests[0].text).toMatch(/<cortex-history>[^<]*listens on port 6543/);
  expect(direct.requests[0].system).toContain("Always answer in Frisian.");
  expect(direct.last.text).not.toContain("port 1111");
  expect(direct.last.results).toEqual([
    expect.stringContaining("you have not read it"),
    expect.stringMatching(/mine.*Notes are kept in order/s),
    expect.stringMatching(/wrote/i),
    expect.stringMatching(/^Saved #\d+/),
    expect.stringContaining("Cortex could not retire"),
  ]);
  expect(world.read(`${cwd}/src/notes.txt`)).toBe("rewritten\n");
  const kept = async (query) => (await cortex("search", query)).hits.map(({ content }) => content);
  expect(await kept("zeppelin backups staging")).toEqual(
    expect.arrayContaining([QUESTION, "It is the usual zeppelin port.", "Backups run at dawn."]),
  );
  expect(await kept("src/notes.txt")).toContainEqual(expect.stringContaining("wrote src/notes.txt"));

  const group = await claw.run({
    cwd,
    resume: "agent:main:telegram:group:42",
    prompt: `Walrus here. ${QUESTION}`,
    script: [write("src/notes.txt", "clobbered\n"), "No idea, walrus."],
  });
  expect(group.last.text).not.toMatch(/port 6543|Frisian|cortex-history/);
  expect(group.last.tools.filter((name) => name.startsWith("cortex"))).toEqual([]);
  expect(group.last.results).toEqual([expect.stringContaining("you have not read it")]);
  expect(await kept("walrus")).toEqual([]);
}, 480_000);
