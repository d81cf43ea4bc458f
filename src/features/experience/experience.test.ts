import { expect, test } from "vitest";
import { hookRig } from "../../../test/support/hooks.js";
import { propose, review } from "../../memory/candidates.js";
import { CANDIDATES } from "../../memory/kinds/candidate.js";
import { listRecords } from "../../memory/records.js";
import { experienceHooks } from "./index.js";

const shell = (command) => ({ id: "1", name: "Bash", args: {}, kind: "shell", command });

async function setUp() {
  const rig = await hookRig(experienceHooks);
  const { send, root, scopeId, cortex } = rig;
  return {
    ...rig,
    list: (family) => listRecords(family, cortex.ledger, scopeId, {}),
    approve: async (proposal) =>
      review(cortex.ledger, await propose(cortex.ledger, scopeId, proposal), {
        action: "approve",
        expected_revision: 1,
      }),
    edit: (name, session?) =>
      send(
        "PostToolUse",
        {
          call: { kind: "change", changes: [{ path: `${root}/${name}`, op: "write", edits: [] }] },
          output: "",
          failed: false,
        },
        session,
      ),
    ran: (command, output, failed, session?) => send("PostToolUse", { call: shell(command), output, failed }, session),
  };
}

test("failing, editing and passing proposes one experience, which once approved meets that error", async () => {
  const { ran, edit, list, cortex } = await setUp();
  const failure = (folder, line) =>
    `> build\nError: Cannot find module '${folder}/gen/client.js' at line ${line}\n  at load`;
  await ran("make", "Error: flaky network", true);
  await ran("make", "ok", false);
  for (const id of ["s1", "s2"]) {
    await ran("npm run build", failure(`/home/${id}`, id.length), true, { id });
    await edit("tsconfig.json", { id });
    await ran("npm run build", "ok", false, { id });
  }
  const proposed = await list(CANDIDATES);
  expect(proposed).toMatchObject([{ kind: "experience", status: "pending", action: "Edited tsconfig.json." }]);

  const again = async (output) => (await ran("make all", output, true, { id: "s3" })).inject?.text;
  expect(await again(failure("/srv", 9))).toBeUndefined();
  await review(cortex.ledger, proposed[0], { action: "approve", expected_revision: 1 });
  expect(await again("Error: Cannot find module 'left-pad'")).toBeUndefined();
  expect(await again(failure("/srv", 9))).toContain("look at tsconfig.json");
  expect(await again(failure("/srv", 9))).toBeUndefined();
});

test("an experience with no error text is matched by its situation", async () => {
  const { approve, ran } = await setUp();
  await approve({
    kind: "experience",
    situation: "Tests fail with EADDRINUSE",
    action: "a",
    outcome: "o",
    lesson: "Stop the dev server.",
  });
  expect(
    (await ran("npm test", "Error: listen EADDRINUSE: address already in use :::3000", true)).inject.text,
  ).toContain("Stop the dev server.");
});
