import { expect, test } from "vitest";
import { git, writeFiles } from "../../../test/support/home.js";
import { agent, edited, failed, ran, recordSession, user } from "../../../test/support/sessions.js";
import { toolRig } from "../../../test/support/tool-calls.js";
import { propose, review } from "../../memory/candidates.js";
import { offerExperience } from "../experience/experience.js";
import { errorRecall } from "./error-recall.js";

async function after(steps) {
  const rig = await toolRig([errorRecall, offerExperience]);
  await recordSession(rig, "earlier", steps);
  const fail = async (output, session?) =>
    (await rig.after(rig.shell("npm test"), { output, failed: true, exitCode: 1 }, session)).inject?.text;
  return { rig, fail };
}

const fixed = (error) => [
  user("Get the suite running"),
  failed("npm test", error),
  edited("vitest.config.ts", "pool: 'threads'", "pool: 'forks'"),
  ran("npm test"),
  agent("Switched the pool to forks, since the native addon cannot load in a worker."),
];

test("an error that an earlier episode got past is answered once, and not to the session that met it", async () => {
  const error = "Error: Module did not self-register: '/home/a/app/node_modules/sharp/sharp.node'";
  const { fail } = await after(fixed(error));
  const told = await fail(error.replace("/home/a/app", "/Users/b/code/app"));
  expect(told).toContain("Changed: vitest.config.ts");
  expect(told).toContain("Switched the pool to forks");
  expect(Buffer.byteLength(told)).toBeLessThan(500);
  expect(await fail(error)).toBeUndefined();
  expect(await fail(error, { id: "earlier" })).toBeUndefined();
});

test("a fix on a branch that the checkout lacks is labelled with that branch", async () => {
  const error = "Error: Cannot find module 'left-pad'";
  const { rig, fail } = await after([]);
  git(rig.root, "commit", "--allow-empty", "-m", "Start");
  git(rig.root, "checkout", "-b", "try");
  writeFiles(rig.root, { "vitest.config.ts": "pool: 'forks'\n" });
  git(rig.root, "add", ".");
  git(rig.root, "commit", "-m", "Use forks");
  const position = { branch: "try", commit: git(rig.root, "rev-parse", "HEAD") };
  await recordSession(rig, "tried", fixed(error), undefined, position);
  expect(await fail(error, { id: "on the branch" })).toContain(`2026-03-02] ${error}`);
  git(rig.root, "checkout", "-");
  expect(await fail(error)).toContain(`2026-03-02 on branch try, NOT MERGED here] ${error}`);
});

test.each([
  [
    "src/a.ts(3,9): error TS2307: Cannot find module 'left-pad'",
    "lib/b.ts(71,2): error TS2307: Cannot find module 'left-pad'",
    true,
  ],
  ["Error: lock on ledger_rows not acquired after 5012ms", "Error: lock on ledger_rows not acquired after 4.9s", true],
  ["./pkg/a.go:10:2: undefined: pgxpool", "./cmd/main.go:88:14: undefined: pgxpool", true],
  ["E   KeyError: 'tenant_id'", "KeyError: 'tenant_id'", true],
  ["Error: Cannot find module 'left-pad'", "Error: Cannot find module 'right-pad'", false],
  ["Error: connect ECONNREFUSED 127.0.0.1:5432", "Error: connect ECONNREFUSED 127.0.0.1:6379", false],
])("%j and %j are the same error: %s", async (earlier, now, same) => {
  expect((await (await after(fixed(earlier))).fail(now)) !== undefined).toBe(same);
});

test("generic errors get nothing", async () => {
  const errors = [
    "SyntaxError: invalid syntax",
    "AssertionError: expected 1 to be 2 // Object.is equality",
    "TypeError: Cannot read properties of undefined (reading 'map')",
    "Error: Command failed with exit code 1",
    "Tests  2 failed | 40 passed (42)",
    "make: *** [Makefile:12: test] Error 1",
    'error: could not compile `app` (bin "app") due to 2 previous errors',
    "FAIL src/upload.test.ts > retries",
  ];
  const { fail } = await after(fixed(errors.join("\n")));
  for (const error of errors) expect(await fail(error), error).toBeUndefined();
});

test("an error that was not got past, or went away by itself, gets nothing", async () => {
  const error = "Error: relation invoices_archive does not exist";
  const change = edited("db.ts", "a", "b");
  for (const rest of [
    [change, failed("npm test", error)],
    [change, ran("git status"), ran("npm run lint")],
    [ran("npm test")],
  ]) {
    expect(await (await after([failed("npm test", error), ...rest])).fail(error)).toBeUndefined();
  }
});

test("an install that names the missing module is told, though the next try failed further on", async () => {
  const error = "ModuleNotFoundError: No module named 'sqlparse'";
  const steps = [
    failed("pytest -q", error),
    ran("mkdir out"),
    ran("pip install sqlparse"),
    failed("pytest", "KeyError: 'x'"),
  ];
  expect(await (await after(steps)).fail(error)).toContain("Ran: `pip install sqlparse`\n");
});

test("an approved experience for the error is offered in its place", async () => {
  const error = "Error: relation invoices_archive does not exist";
  const { rig, fail } = await after(fixed(error));
  const { ledger } = rig.cortex;
  const lesson = { situation: "A fresh clone", action: "Migrated", outcome: "Passed", lesson: "Run db:migrate", error };
  const proposed = await propose(ledger, rig.scopeId, { kind: "experience", evidence: [], ...lesson });
  await review(ledger, proposed, { action: "approve", expected_revision: 1 });
  const told = await fail(error);
  expect(told).toContain("Run db:migrate");
  expect(told).not.toContain("An earlier session");
  expect(await fail(error)).toBeUndefined();
});
