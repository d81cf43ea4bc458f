// Personal memories that mirror a file of this machine, part by part.
import type { MemoryState } from "../model/memory.js";
import { sha256 } from "../scope/id.js";
import { followedRow, followedRows, memoriesOfFiles, putFollowedRow } from "../store/followed-files.js";
import { activeMemoriesWith } from "../store/memories.js";
import type { Ledger } from "./ledger.js";
import { retireMemoryIn, saveCheckedMemory } from "./memories.js";

export interface FollowedFile {
  path: string;
  /** Empty for a folder in which new projects' notes are looked for. */
  scope_id: string;
  /** The host that wrote these notes. Empty for a file that the user wrote. */
  keeper: string;
  /** The file's `fileStamp` when it was last read. */
  stamp: string;
}

/** Already redacted. */
export interface FilePart extends Pick<MemoryState, "title" | "content" | "type"> {
  /** Stays the same when the part is reworded. */
  key: string;
}

const digest = (text: string): string => sha256(text).slice(0, 16);
const keeperTag = (keeper: string): string => `from:${keeper || "instructions"}`;

export const followedFiles = (ledger: Ledger): Promise<FollowedFile[]> => ledger.store.read(followedRows);

/** Notes a file or folder as seen, and changes no memory. */
export const markFollowed = (ledger: Ledger, file: FollowedFile): Promise<void> =>
  ledger.store.write(async (db) =>
    putFollowedRow(db, { ...file, parts: (await followedRow(db, file.path))?.parts ?? "{}" }),
  );

/**
 * Saves the parts that changed since the file was last read, and retires those that are gone. An unchanged part is left
 * alone, so what the user edited, retired or purged here stays so, unless `again` is set. Returns how many it saved.
 */
export function mirrorFile(
  ledger: Ledger,
  file: FollowedFile,
  parts: readonly FilePart[],
  again = false,
): Promise<number> {
  const { path, scope_id, keeper, stamp } = file;
  return ledger.write(scope_id, async (write) => {
    const row = await followedRow(write.db, path);
    const sameScope = row && (await ledger.find(write.db, row.scope_id))?.id === write.scope.id;
    const before: Record<string, string> = sameScope ? JSON.parse(row.parts) : {};
    const now: Record<string, string> = {};
    let saved = 0;
    for (const { key, ...part } of parts) {
      const topic_key = `file/${digest(`${path}\n${key}`)}`;
      now[topic_key] = digest(JSON.stringify(part));
      if (!again && before[topic_key] === now[topic_key]) continue;
      const fields = { ...part, topic_key, personal: true, tags: [keeperTag(keeper)] };
      if ((await saveCheckedMemory(write, { ...fields, origin: "import" })).status !== "duplicate") saved++;
    }
    for (const value of Object.keys(before).filter((topic) => !(topic in now))) {
      for (const memory of await activeMemoriesWith(write.db, write.scope.id, {
        column: "topic_key",
        value,
        personal: 1,
      }))
        await retireMemoryIn(write, memory);
    }
    await putFollowedRow(write.db, { path, scope_id, keeper, stamp, parts: JSON.stringify(now) });
    return saved;
  });
}

/** The scope's memories that mirror the files of this keeper. */
export function mirroredIn(
  ledger: Ledger,
  scopeId: string,
  keeper: string,
): Promise<{ id: number; content: string }[]> {
  return ledger.read(scopeId, async (db, scope) =>
    (scope ? await memoriesOfFiles(db, scope.id) : []).filter(({ tags }) =>
      JSON.parse(tags).includes(keeperTag(keeper)),
    ),
  );
}
