// Finds and masks the secrets that an earlier version stored, in the database and in the files beside it.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Paths } from "../config/paths.js";
import { outputsFolder } from "../config/paths.js";
import type { Ledger } from "../memory/ledger.js";
import { storeWaitingTurns } from "../memory/waiting-turns.js";
import { type Mask, maskRows, maskWithRepeats, rowsToMask, type StoredRow } from "../recall/mask-stored.js";
import { writePrivateFile } from "../system/files.js";
import { redact } from "../text/redact.js";

export interface StoredSecrets {
  rows: StoredRow[];
  files: string[];
}

function textFiles(paths: Paths): string[] {
  return [outputsFolder(paths), dirname(paths.log)]
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name)))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
}

async function search(
  ledger: Ledger,
  paths: Paths,
  mask: Mask,
  isEnough = (): boolean => false,
): Promise<StoredSecrets> {
  const rows = await rowsToMask(ledger, mask, isEnough);
  const files = textFiles(paths).filter((file) => {
    if (isEnough()) return false;
    const text = readFileSync(file, "utf8");
    return mask(text) !== text;
  });
  return { rows, files };
}

/** Reads about `maxCharacters` of text, each table from its oldest row. `whole` says whether that was all. */
export async function sampleStoredSecrets(
  ledger: Ledger,
  paths: Paths,
  maxCharacters: number,
): Promise<StoredSecrets & { whole: boolean }> {
  let read = 0;
  const counting: Mask = (text) => {
    read += text.length;
    return redact(text);
  };
  const found = await search(ledger, paths, counting, () => read > maxCharacters);
  return { ...found, whole: read <= maxCharacters };
}

/** Everything that holds a secret, and a function that masks it. */
export async function findStoredSecrets(
  ledger: Ledger,
  paths: Paths,
): Promise<StoredSecrets & { mask(): Promise<void> }> {
  await storeWaitingTurns(ledger);
  const masked = await maskWithRepeats(ledger);
  const { rows, files } = await search(ledger, paths, masked);
  async function mask(): Promise<void> {
    // Files first: the rows are what tells which of their words are secrets, should this be cut off.
    for (const file of files) if (existsSync(file)) writePrivateFile(file, masked(readFileSync(file, "utf8")));
    if (rows.length > 0) await maskRows(ledger, rows, masked);
  }
  return { rows, files, mask };
}

/** Such as "3 rows (#4, s12, s13) and 1 file". It never quotes them. */
export function describeStoredSecrets({ rows, files }: StoredSecrets): string {
  const count = ({ length }: unknown[], noun: string): string => `${length} ${noun}${length === 1 ? "" : "s"}`;
  const handles = rows.flatMap(({ table, id }) =>
    table === "memories" ? `#${id}` : table === "sources" ? `s${id}` : [],
  );
  const named =
    handles.length > 0
      ? ` (${handles.slice(0, 10).join(", ")}${rows.length > Math.min(handles.length, 10) ? ", …" : ""})`
      : "";
  return [rows.length > 0 && count(rows, "row") + named, files.length > 0 && count(files, "file")]
    .filter(Boolean)
    .join(" and ");
}
