// Tells the gateway which agent a call is from and when that agent ends, which MCP itself does not. Hooks know both,
// but run in another process, so the two talk through files, which also outlast a restart of the runtime. Just before a
// call, a hook writes a claim file. The gateway renames it and keeps the server running while the file exists. When the
// agent ends, a hook deletes the file.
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

/** Deletes a sub-agent's files, or those of a conversation and all its sub-agents, so that their servers can end. */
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

/** Removes the claims that the gateway `taker` has taken. Call it when that gateway closes. */
export function dropClaims(paths: Paths, taker: string): void {
  for (const name of filesIn(folderOf(paths))) {
    if (name.endsWith(`.${taker}.held`)) rmSync(join(folderOf(paths), name), { force: true });
  }
}
