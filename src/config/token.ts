import { randomBytes } from "node:crypto";
import { linkSync, rmSync } from "node:fs";
import { codeOf } from "../system/errors.js";
import { readUserFile, writePrivateFile } from "../system/files.js";
import type { Paths } from "./paths.js";
import type { Config } from "./schema.js";

/** The local API token: the configured one, else the home's own, which is generated on first use. */
export function localToken(config: Config, paths: Paths): string {
  const known = config.http.token ?? readUserFile(paths.token)?.trim();
  if (known) return known;
  // A link fails when the name is taken, so processes that race here all end up with the winner's token.
  const draft = `${paths.token}.${process.pid}`;
  writePrivateFile(draft, `${randomBytes(32).toString("base64url")}\n`);
  try {
    if (known === "") rmSync(paths.token, { force: true });
    linkSync(draft, paths.token);
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  } finally {
    rmSync(draft);
  }
  return localToken(config, paths);
}
