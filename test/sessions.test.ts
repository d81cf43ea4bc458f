import { expect, test } from "vitest";
import { openCortex } from "../src/runtime/cortex.js";
import { tempCli } from "./support/cli.js";
import { tempRepo } from "./support/home.js";
import { agent, edited, ran, recordSession, user } from "./support/sessions.js";

test("session list, session show and why work from any folder of the project", async () => {
  const cli = tempCli();
  const line = "export const RETRY_LIMIT = 3;\n";
  const root = tempRepo("https://example.com/org/repo", { "src/net.ts": `// By a person\n${line}` });
  const cortex = await openCortex(cli.env);
  const steps = [
    user("Limit retries"),
    edited("src/net.ts", "", line),
    ran("npm test"),
    agent("Capped for the proxy."),
  ];
  await recordSession({ cortex, scopeId: "git:example.com/org/repo", root }, "7a7cd6b7-46c3", steps);
  await cortex.close();

  const where = { cwd: `${root}/src` };
  const [listed, shown, known, unknown, missing] = await Promise.all([
    cli.json(["session", "list"], where),
    cli.run(["session", "show", "7a7c", "--limit", "3"], where),
    cli.json(["why", "net.ts:2"], where),
    cli.run(["why", "net.ts:1"], where),
    cli.run(["session", "show", "s99"], where),
  ]);
  expect(listed).toMatchObject([{ session_id: "7a7cd6b7-46c3", episodes: [{ files: ["src/net.ts"] }] }]);
  expect(shown.stdout).toMatch(/\[s3 [\d:]+ tool\] \$ npm test\n\nSources 1 to 3 of 4\. Next: --offset 3\./);
  expect(known.sessions).toMatchObject([{ session_id: "7a7cd6b7-46c3", reason: "Capped for the proxy." }]);
  expect(unknown).toMatchObject({ code: 0, stdout: expect.stringMatching(/^unknown/) });
  expect(missing).toMatchObject({ code: 1, stderr: expect.stringContaining("not found") });
});
