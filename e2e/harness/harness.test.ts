import { describe, expect, test } from "vitest";
import { createWorld, edit, HOST_MODES, read, shell, subagent, summariser, task, write } from "./index.js";

describe.each(HOST_MODES)("the harness on $label, without Cortex", ({ drive }) => {
  test("runs tools and a sub-agent, then resumes and compacts", async () => {
    const world = await createWorld();
    const cwd = world.repo("app", { "a.txt": "one\ntwo\n" });
    const host = drive(world);

    const first = await host.run({
      cwd,
      prompt: "remember the word quince",
      script: [
        { calls: [shell("echo $((6 * 7))"), read("a.txt")] },
        edit("a.txt", "two", "three"),
        (request) => write("b.txt", `${request.results.length} results\n`),
        task("count the pears"),
        "All done.",
      ],
      branches: [subagent("count the pears", ["Eleven pears."])],
    });
    expect(first.requests[1].results).toEqual([expect.stringContaining("42"), expect.stringContaining("two")]);
    expect(world.read(`${cwd}/a.txt`)).toBe("one\nthree\n");
    expect(world.read(`${cwd}/b.txt`)).toBe("3 results\n");
    expect(first.last.text).toContain("Eleven pears.");

    const second = await host.run({
      cwd,
      prompt: "go on",
      resume: first.sessionId,
      script: [{ calls: [shell("true")], tokens: 990_000 }, "Finished."],
      branches: [summariser(["The story so far."])],
    });
    expect(second.requests[0].text).toContain("quince");
    expect(second.last.text).toContain("The story so far.");
  });
});
