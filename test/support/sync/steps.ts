import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { listMemories, memoryHistory, saveMemory } from "../../../src/memory/memories.js";
import { laptopOf, sharedState, type TestServer } from "./team.js";

export const S = "team/app";

export const save = ({ ledger }, content, more = {}, scope = S) =>
  saveMemory(ledger, scope, { title: "Note", content, ...more });
/** The same row on any replica. */
export const at = ({ uuid }) => ({ id: uuid });
export const contents = async ({ ledger }, scope = S) =>
  (await listMemories(ledger, scope, { limit: 1000 })).map(({ content }) => content).sort();
export const history = async ({ ledger }, memory) =>
  (await memoryHistory(ledger, at(memory))).map(({ content }) => content);
export const onDisk = ({ paths }) =>
  ["", "-wal"].map((suffix) => readFileSync(paths.database + suffix, "latin1")).join();

export async function expectAgreement(server, ...laptops) {
  for (const laptop of laptops) expect(await sharedState(laptop)).toEqual(await sharedState(server));
}

/** A server and two laptops with this role. */
export async function openTeam(startServer: () => Promise<TestServer>, role = "review") {
  const server = await startServer();
  return { server, a: await laptopOf(server, role, { name: "ana" }), b: await laptopOf(server, role, { name: "ben" }) };
}
