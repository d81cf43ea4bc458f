// Which agent a call is from, and when that agent is over. MCP tells a server neither; hooks know both, but they
// run in the runtime while servers live beside their caller. So the two meet in a folder, which also outlasts a
// restart of the runtime: a hook leaves a claim just before a call, the gateway renames it to hold its lease, and
// a hook deletes it when the agent ends.
import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Paths } from "../config/paths.js";
import { codeOf } from "../system/errors.js";

export interface Agent {
  /** The user's conversation. */
  id: string;
  subagent?: string;
}

/** Files this old were left by a call that the user refused, or by a process that was killed. */
const ABANDONED_MS = 24 * 60 * 60 * 1000;

const folderOf = (paths: Paths): string => join(paths.stateDir, "gateway", "holders");
const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 16);
const prefixOf = ({ id, subagent }: Agent): string => `${digest(id)}.${digest(subagent ?? "")}.`;
const filesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);

/** Says that `agent` is about to load or call `target`. */
export function claim(paths: Paths, agent: Agent, target: string): void {
  mkdirSync(folderOf(paths), { recursive: true, mode: 0o700 });
  writeFileSync(join(folderOf(paths), `${prefixOf(agent)}${randomUUID()}.${digest(target)}`), "");
}

/** Ends what a sub-agent holds, or what a conversation and all its sub-agents hold. */
export function release(paths: Paths, agent: Agent): void {
  const prefix = agent.subagent === undefined ? `${digest(agent.id)}.` : prefixOf(agent);
  for (const name of filesIn(folderOf(paths))) {
    const file = join(folderOf(paths), name);
    const age = Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    if (name.startsWith(prefix) || age > ABANDONED_MS) rmSync(file, { force: true });
  }
}

/**
 * Takes the newest claim on `target` for the gateway `taker`. Returns a file that exists until the claiming agent
 * is over, or `undefined` for a caller without hooks.
 */
export function takeClaim(paths: Paths, target: string, taker: string): string | undefined {
  const folder = folderOf(paths);
  const suffix = `.${digest(target)}`;
  const claims = filesIn(folder)
    .filter((name) => name.endsWith(suffix))
    .map((name) => ({ name, time: statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.time - a.time);
  for (const { name } of claims) {
    const held = join(folder, `${name.split(".", 2).join(".")}.${taker}.held`);
    try {
      renameSync(join(folder, name), held);
      return held;
    } catch (error) {
      // Another gateway took it first.
      if (codeOf(error) !== "ENOENT") throw error;
    }
  }
  return undefined;
}

/** Removes the files of a gateway that holds nothing any more. */
export function dropClaims(paths: Paths, taker: string): void {
  for (const name of filesIn(folderOf(paths))) {
    if (name.endsWith(`.${taker}.held`)) rmSync(join(folderOf(paths), name), { force: true });
  }
}
