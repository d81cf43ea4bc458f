import { expect, test } from "vitest";
import { createWorld, HOSTS, mcp, shell, write } from "./harness/index.js";

const CHECK = 'if (!require("fs").existsSync("ledger.conf")) throw new Error("ledger shard map is not configured");\n';

test.each(HOSTS)(
  "$label is told how an error was got past, what was done last and why a line is there",
  async ({ drive }) => {
    const world = await createWorld();
    const host = drive(world);
    await host.setup();
    const cwd = world.repo("app", { "check.cjs": CHECK });
    await host.run({
      cwd,
      prompt: "Get the ledger check running",
      script: [
        shell("node check.cjs"),
        write(`${cwd}/ledger.conf`, "shards = north, south, east\n"),
        shell("node check.cjs"),
        "Added a shard map, which the ledger reads at its start. All checks pass.",
      ],
    });

    world.write(`${cwd}/sub/check.cjs`, CHECK);
    const { requests, last } = await host.run({
      cwd,
      prompt: "What was the last thing we worked on?",
      script: [
        shell("cd sub && node check.cjs"),
        mcp("cortex", "cortex_why", { path: "ledger.conf:1" }),
        (request) => mcp("cortex", "cortex_session", { id: /\[(s\d+) [\d-]+ episode\]/.exec(request.text)[1] }),
        "Done.",
      ],
    });
    expect(requests[0].text).toMatch(/episode\] Added a shard map, which the ledger reads at its start\./);
    expect(requests[0].text).not.toContain("All checks pass");
    expect(requests[1].text).toMatch(/An earlier session got past this error[^<]*Changed: ledger\.conf/);
    expect(requests[2].results.at(-1)).toContain("Asked: Get the ledger check running");
    expect(last.results.at(-1)).toContain("$ node check.cjs");
  },
);
