import { existsSync } from "node:fs";
import type { Paths } from "../config/paths.js";
import { lossOf } from "../memory/copies.js";
import { type Repaired, repair } from "../memory/repair.js";
import { CortexError } from "../system/errors.js";
import { stopRuntime, tryRuntimeLock } from "./control.js";
import { faultsOfLocalStore, REBUILDS } from "./open-store.js";

const STOP_ATTEMPTS = 5;

/** What is wrong with this machine's database, as the end of a sentence about it; `undefined` if nothing is. */
export function damageOf(paths: Paths, { thorough = false } = {}): string | undefined {
  const loss = lossOf(paths.database);
  if (loss || !existsSync(paths.database)) return loss;
  const faults = faultsOfLocalStore(paths, { thorough });
  return faults.length > 0 ? `is damaged: ${faults.join("; ")}` : undefined;
}

/** Ends the runtime, and keeps a new one from starting until the repair is over. */
export async function repairLocalStore(paths: Paths, from?: string): Promise<Repaired> {
  for (let attempt = 0; attempt < STOP_ATTEMPTS; attempt++) {
    await stopRuntime(paths);
    const release = tryRuntimeLock(paths);
    if (release) return repair(paths.database, REBUILDS, from).finally(release);
  }
  throw new CortexError("conflict", "the runtime keeps starting; close the hosts and try again");
}
