// Reads a host's own files. One that cannot be read counts as empty: reporting that is the host's job.
import { parse as parseToml } from "smol-toml";
import { isRecord, parseJsonc, readUserFile } from "../system/files.js";

export function textOrEmpty(file: string): string {
  try {
    return readUserFile(file) ?? "";
  } catch {
    return "";
  }
}

export const recordAt = (tree: unknown, key: string): Record<string, unknown> =>
  isRecord(tree) && isRecord(tree[key]) ? tree[key] : {};

/** The table that `keys` lead to in a JSON, JSONC or TOML file. */
export function hostSettings(file: string, keys: readonly string[] = []): Record<string, unknown> {
  try {
    return keys.reduce(
      recordAt,
      file.endsWith(".toml") ? parseToml(textOrEmpty(file)) : parseJsonc(textOrEmpty(file), file),
    );
  } catch {
    return {};
  }
}
