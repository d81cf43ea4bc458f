// Reads a host's own files. One that cannot be read counts as empty: reporting that is the host's job.
import { parse as parseToml } from "smol-toml";
import { attempt } from "../system/errors.js";
import { isRecord, parseJsonc, readUserFile } from "../system/files.js";

export const textOrEmpty = (file: string): string => attempt(() => readUserFile(file)) ?? "";

export const recordAt = (tree: unknown, key: string): Record<string, unknown> =>
  isRecord(tree) && isRecord(tree[key]) ? tree[key] : {};

/** The table that `keys` lead to in a JSON, JSONC or TOML file. */
export function hostSettings(file: string, keys: readonly string[] = []): Record<string, unknown> {
  const text = textOrEmpty(file);
  const tree = attempt(() => (file.endsWith(".toml") ? parseToml(text) : parseJsonc(text, file)));
  return keys.reduce(recordAt, tree ?? {});
}
