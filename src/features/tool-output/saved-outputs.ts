import { mkdir, readdir, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { outputsFolder, type Paths } from "../../config/paths.js";
import { newOutputName } from "../../memory/output-files.js";
import { redact } from "../../text/redact.js";

const MAX_FILES = 100;
const MAX_TOTAL_BYTES = 256 * 1024 * 1024;
const MAX_AGE_MS = 7 * 24 * 60 * 60 * 1000;

export const newOutputPath = (paths: Paths, scopeId: string, sessionId: string): string =>
  join(outputsFolder(paths), newOutputName(scopeId, sessionId));

/** Removes saved outputs, oldest first, until the rest are within the limits. */
export async function pruneOutputs(folder: string): Promise<void> {
  // Another session may be pruning too, so any file may be gone.
  const names = await readdir(folder).catch(() => []);
  const stats = await Promise.all(names.map((name) => stat(join(folder, name)).catch(() => undefined)));
  const files = stats.flatMap((each, at) => (each?.isFile() ? { ...each, path: join(folder, names[at] ?? "") } : []));
  let bytes = 0;
  for (const [rank, { path, size, mtimeMs }] of files.sort((a, b) => b.mtimeMs - a.mtimeMs).entries()) {
    bytes += size;
    const over = rank >= MAX_FILES || (rank > 0 && bytes > MAX_TOTAL_BYTES);
    if (over || Date.now() - mtimeMs > MAX_AGE_MS) await rm(path, { force: true });
  }
}

/** Only the user can read the file, and it holds no secret that `redact` knows. */
export async function saveOutput(path: string, output: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFile(path, redact(output), { mode: 0o600, flag: "wx" });
  await pruneOutputs(dirname(path));
}
