// Saved tool outputs. A file's name tells its scope and its session, so that a purge finds it.
import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { markOf } from "../store/purge-marks.js";
import { attempt } from "../system/errors.js";
import type { Quotes } from "../text/quotes.js";

const tagOf = (id: string): string => markOf(id).slice(0, 10);

export const newOutputName = (scopeId: string, sessionId: string): string =>
  `${tagOf(scopeId)}_${tagOf(sessionId)}_${randomUUID().slice(0, 8)}.txt`;

/** Deletes the outputs of these scopes and sessions, those that name no owner, and any that holds one of the `quotes`. */
export function deleteOutputs(
  folder: string | undefined,
  { scopeIds = [], sessionIds = [], quotes }: { scopeIds?: string[]; sessionIds?: string[]; quotes?: Quotes },
): void {
  if (folder === undefined || !existsSync(folder)) return;
  const [scopes, sessions] = [scopeIds.map(tagOf), sessionIds.map(tagOf)];
  for (const name of readdirSync(folder)) {
    const path = join(folder, name);
    const [scope = "", session] = name.split("_");
    const isOwned = session === undefined || scopes.includes(scope) || sessions.includes(session);
    if (isOwned || (quotes?.isEmpty === false && quotes.areIn(attempt(() => readFileSync(path, "utf8")) ?? "")))
      rmSync(path, { force: true, recursive: true });
  }
}
