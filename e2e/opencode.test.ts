import { describe, expect, test } from "vitest";
import {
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
} from "./harness/index.js";

const MODES = [
  { label: "run", drive: (world) => new OpenCode(world) },
  { label: "serve", drive: (world) => new OpenCodeServer(world) },
];

const anchorOf = (request, line) => request.results.join("\n").match(new RegExp(`(\\d+#\\w+)\\W+${line}`))[1];

describe.each(MODES)("Cortex on opencode $label", ({ drive }) => {
  test("recalls, captures, edits by anchors and pulls back an early stop", async () => {
    const world = await createWorld({ homeName: `it's my "home"` });
    const cwd = world.repo("app", { "a.txt": "one\ntwo\n" });
    const host = drive(world);
    await host.setup();
    await world.cortex(["save", "Deploy window", "Deploys happen on Thursdays only"], { cwd });
    const finding = "The orchard has eleven pear trees, and all of them stand along the northern wall.";

    const turn = await host.run({
      cwd,
      prompt: "when do deploys happen, walrus?",
      script: [
        { calls: [read("a.txt"), mcp("cortex", "cortex_search", { query: "deploys" })] },
        native("edit", { filePath: "a.txt", edits: [{ op: "replace", pos: "2#ZZZZ", lines: ["three"] }] }),
        (request) =>
          native("edit", {
            filePath: "a.txt",
            edits: [{ op: "replace", pos: anchorOf(request, "two"), lines: ["three"] }],
          }),
        task("count the pears"),
        todos({ "tell the walrus": "pending" }),
        { text: "Let me look first.", calls: [shell("true")] },
        "Stopping early.",
        todos({ "tell the walrus": "completed" }),
        "The walrus has been told.",
      ],
      branches: [subagent("count the pears", [finding])],
    });
    expect(turn.requests[0].text).toContain("Thursdays");
    expect(world.read(`${cwd}/a.txt`)).toBe("one\nthree\n");
    const found = async (query) => (await world.cortex(["search", query], { cwd })).stdout;
    expect(await found("walrus")).toMatch(/when do deploys happen, walrus\?\n/);
    expect(await found("walrus")).toContain("The walrus has been told.");
    expect(await found("pear trees")).toContain("Passive capture from task");
    expect(turn.requests).toHaveLength(9);
  });
});
