import { randomBytes } from "node:crypto";
import { linkSync, rmSync } from "node:fs";
import { codeOf } from "../system/errors.js";
import { readUserFile, writePrivateFile } from "../system/files.js";
import type { Paths } from "./paths.js";
import type { Config } from "./schema.js";

/** The local API token: the configured one, else the home's own, which is generated on first use. */
export function localToken(config: Config, paths: Paths): string {
  return config.http.token ?? generatedSecret(paths.token);
}

/** The random text in a private file, which is made on first use. */
export function generatedSecret(file: string): string {
  const known = readUserFile(file)?.trim();
  if (known) return known;
  // A link fails when the name is taken, so processes that race here all end up with the winner's token.
  const draft = `${file}.${process.pid}`;
  writePrivateFile(draft, `${randomBytes(32).toString("base64url")}\n`);
  try {
    if (known === "") rmSync(file, { force: true });
    linkSync(draft, file);
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  } finally {
    rmSync(draft);
  }
  return generatedSecret(file);
}
