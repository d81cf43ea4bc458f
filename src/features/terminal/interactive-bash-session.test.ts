import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { toolRig } from "../../../test/support/tool-calls.js";
import { interactiveBashSession } from "./interactive-bash-session.js";

test("lists the sessions that the agent made, and ends only those", async () => {
  const { after, shell, call, send, path, root, restart } = await toolRig([interactiveBashSession], {
    config: { tmux: { enabled: true } },
  });
  writeFileSync(path("tmux"), `#!/bin/sh\necho "$*" >> "${path("calls")}"\n`, { mode: 0o755 });

  await after(
    shell("tmux -L work new-session -d -s cortex-dev 'npm start'; tmux new -ds mine; tmux new -As cortex-old"),
  );
  await after(shell("tmux new -ds cortex-taken"), { failed: true });
  const second = await after(call("interactive_bash", { kind: "other" }, { tmux_command: "new -ds cortex-db" }));
  expect(second.inject.text).toBe("Your open tmux sessions: cortex-dev, cortex-db.");
  expect((await after(shell("tmux kill-session -t cortex-db"))).inject.text).toBe(
    "Your open tmux sessions: cortex-dev.",
  );

  await restart();
  await send("SessionEnd", {}, {}, { env: { PATH: root } });
  expect(readFileSync(path("calls"), "utf8")).toBe("-L work kill-session -t =cortex-dev\n");
});
