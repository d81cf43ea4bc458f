import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, tempCortex, tempRepo, writeFiles } from "../../../test/support/home.js";
import { agent, edited, ran, recordSession, user, wrote } from "../../../test/support/sessions.js";
import { why } from "./why.js";

const OWN = "export function parse(text) {\n  if (!text) {\n    return null;\n  }\n  return JSON.parse(text);\n}\n";
const ADDED =
  "export function backoff(attempt) {\n  if (attempt > MAX_ATTEMPTS) {\n    return null;\n  }\n  return Math.min(30_000, 2 ** attempt * 100);\n}\n";

/** `net.ts` has the user's own lines 1 to 6, and lines 7 to 12 from the session "retry". */
async function project() {
  const root = tempRepo(undefined, { "net.ts": OWN + ADDED });
  const where = { cortex: await tempCortex(), scopeId: "app", root };
  const steps = [user("Add backoff"), edited("net.ts", "", ADDED), agent("Capped at 30 s, the gateway's idle limit.")];
  await recordSession(where, "retry", steps);
  const ask = (place) => why(where.cortex.ledger, "app", { place, root });
  return {
    root,
    ask,
    who: async (place) => (await ask(place)).sessions.map(({ session_id }) => session_id).join(" "),
    later: (id, steps, day = 3) => recordSession(where, id, steps, `2026-03-0${day}T10:00:00Z`),
    commit() {
      git(root, "add", "-A");
      git(root, "commit", "-qm", "Work");
    },
  };
}

test("a line leads to its request and reason, and an equal line of the user's own is unknown", async () => {
  const { root, ask, who } = await project();
  expect((await ask("net.ts:11")).sessions).toMatchObject([
    { session_id: "retry", request: "Add backoff", reason: "Capped at 30 s, the gateway's idle limit." },
  ]);
  const authors = await Promise.all([1, 3, 4, 5, 9, 10].map((line) => who(`net.ts:${line}`)));
  expect(authors).toEqual(["", "", "", "", "retry", "retry"]);
  writeFiles(root, {
    "net.ts": ADDED.replaceAll("  ", "\t").replace("30_000", "60_000").replaceAll("\n", "\r\n") + OWN,
  });
  expect([await who("net.ts:2"), await who("net.ts:5"), await who("net.ts:11")]).toEqual(["retry", "", ""]);
});

test("it follows renames by git and by an agent, but not to a new file with the old name", async () => {
  const { root, who, later, commit } = await project();
  commit();
  git(root, "mv", "net.ts", "http.ts");
  expect(await who("http.ts")).toBe("retry");
  commit();
  renameSync(join(root, "http.ts"), join(root, "client.ts"));
  await later("tidy", [user("Rename the module"), ran("mv http.ts client.ts")]);
  expect(await who("client.ts:9")).toBe("retry");
  expect(await who("client.ts")).toBe("tidy retry");
  writeFiles(root, { "http.ts": "export const port = 80;\n" });
  expect(await who("http.ts")).toBe("");
});

test("it follows a rename that only the content shows, and a move to another file, but not a copy", async () => {
  const { root, who } = await project();
  writeFiles(root, { "copy.ts": ADDED });
  expect([await who("copy.ts:5"), await who("copy.ts")]).toEqual(["", ""]);
  writeFiles(root, { "net.ts": OWN });
  expect(await who("copy.ts:5")).toBe("retry");
  rmSync(join(root, "net.ts"));
  expect(await who("copy.ts")).toBe("retry");
});

test("an agent that moves lines or writes the file again does not become their author", async () => {
  const { root, who, later } = await project();
  await later("rewrite", [user("Add a header"), wrote("net.ts", `// Network helpers for the gateway\n${OWN}${ADDED}`)]);
  writeFiles(root, { "net.ts": `// Network helpers for the gateway\n${OWN}${ADDED}` });
  expect([await who("net.ts:1"), await who("net.ts:12")]).toEqual(["rewrite", "retry"]);
  await later("split", [user("Split the module"), wrote("wait.ts", ADDED), edited("net.ts", ADDED, "")], 4);
  writeFiles(root, { "net.ts": OWN, "wait.ts": ADDED });
  expect(await who("wait.ts:5")).toBe("retry");
});

test("a line that git had before an agent wrote the whole file is unknown", async () => {
  const root = tempRepo(undefined, { "own.ts": OWN });
  git(root, "add", "-A");
  git(root, "commit", "-qm", "Own");
  const cortex = await tempCortex();
  writeFiles(root, { "own.ts": OWN + ADDED });
  await recordSession(
    { cortex, scopeId: "app", root },
    "a",
    [wrote("own.ts", OWN + ADDED)],
    new Date(Date.now() + 60_000),
  );
  const count = async (place) => (await why(cortex.ledger, "app", { place, root })).sessions.length;
  expect([await count("own.ts:5"), await count("own.ts:11")]).toEqual([0, 1]);
});

test("a bad place is refused with its cause", async () => {
  const { ask } = await project();
  await expect(ask("net.ts:99")).rejects.toThrow("lines 1 to 12");
  await expect(ask("gone.ts:1")).rejects.toThrow("no file gone.ts");
  await expect(ask("../elsewhere.ts")).rejects.toThrow("outside the project");
  await expect(ask(".")).rejects.toThrow("not a file");
  await expect(ask(" ")).rejects.toThrow("PATH:LINE");
});
