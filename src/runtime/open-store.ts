import { outputsFolder, type Paths } from "../config/paths.js";
import { RECORD_HEADS } from "../memory/records.js";
import { finishWipe } from "../memory/wipe.js";
import { readRuntimeRecord } from "../plugin-kit/record.js";
import { SEARCH_INDEX } from "../recall/reindex.js";
import type { Rebuild } from "../store/schema/migrate.js";
import { copyDatabase } from "../store/sqlite/backup.js";
import { markPresent } from "../store/sqlite/file.js";
import { integrityFaults } from "../store/sqlite/inspect.js";
import { openSqliteSnapshot, openSqliteStore } from "../store/sqlite/store.js";
import type { Store } from "../store/store.js";
import { CortexError } from "../system/errors.js";
import { isRuntimeAlive, stopRuntime } from "./control.js";

/** All that is derived from stored rows by code above the store. A new name rebuilds it in every existing database. */
export const REBUILDS: readonly Rebuild[] = [SEARCH_INDEX, RECORD_HEADS];

/** Why a database cannot be opened for writing. */
export type Obstacle = "read_only" | "disk_full";

/** Opens this machine's database, creating or migrating it. At one of the `tolerated` obstacles, it can only be read. */
export async function openLocalStore(paths: Paths, tolerated: readonly Obstacle[] = []): Promise<Store> {
  try {
    const store = await openInPlace(paths);
    markPresent(paths.database);
    // Whatever is still in its way must not fail this command. The runtime keeps trying, and doctor tells of it.
    await finishWipe({ store }, 0).catch(() => undefined);
    return { ...store, savedOutputs: outputsFolder(paths) };
  } catch (error) {
    if (!(error instanceof CortexError) || !tolerated.includes((error.details.fault ?? error.code) as Obstacle))
      throw error;
    return openSqliteSnapshot(paths.database, error, { rebuilds: REBUILDS });
  }
}

/** Stands for this machine's database, and calls `open` when it is first needed. After a failure the next use tries again. */
export function storeOnDemand(
  paths: Paths,
  open: () => Promise<Store>,
): Required<Omit<Store, "lockScope" | "nearestVectors">> {
  let opening: Promise<Store> | undefined;
  let opened: Store | undefined;
  async function store(): Promise<Store> {
    opening ??= open();
    try {
      opened = await opening;
      return opened;
    } catch (error) {
      opening = undefined;
      throw error;
    }
  }
  return {
    tenant: "",
    ids: "integer",
    location: paths.database,
    savedOutputs: outputsFolder(paths),
    read: async (work) => (await store()).read(work),
    write: async (work) => (await store()).write(work),
    scrub: async (options) => (await store()).scrub(options),
    hookStateStamp: () => opened?.hookStateStamp?.(),
    rulesStamp: () => opened?.rulesStamp?.(),
    close: async () => (await opening?.catch(() => undefined))?.close(),
  };
}

function openInPlace(paths: Paths): Promise<Store> {
  // A runtime writes its record after it has opened the database. If the database still needs a migration once the
  // record has been read, that runtime is of an older version, and could save nothing after the migration.
  const runtime = readRuntimeRecord(paths);
  return openSqliteStore(paths.database, {
    rebuilds: REBUILDS,
    async beforeUpgrade() {
      if (!runtime || !isRuntimeAlive(paths) || readRuntimeRecord(paths)?.pid !== runtime.pid) return;
      if (runtime.mode === "auto") return void (await stopRuntime(paths));
      throw new CortexError(
        "conflict",
        `an older Cortex (pid ${runtime.pid}) is serving ${paths.database}, which this version has to upgrade. ` +
          'End it with "cortex stop", then try again.',
      );
    },
  });
}

/** Writes a checked copy of this machine's database into the empty file `target`, in whatever format it has. */
export const backUpLocalStore = (paths: Paths, target: string): void => copyDatabase(paths.database, target);

/** What is wrong with this machine's database. It changes nothing, not even the format. */
export const faultsOfLocalStore = (paths: Paths, options: { thorough: boolean }): string[] =>
  integrityFaults(paths.database, options);
