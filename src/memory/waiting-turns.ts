// A prompt or a reply that the database cannot take at once waits beside it, one redacted file each.
// Any process may store them. A purge does so first, and so reaches them like any other source.

import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { newSourceSchema } from "../model/source.js";
import { sha256 } from "../scope/id.js";
import { lastPurges } from "../store/purge-marks.js";
import { findScope } from "../store/scopes.js";
import { attempt, codeOf } from "../system/errors.js";
import { writePrivateFile } from "../system/files.js";
import { within } from "../system/time.js";
import { PROJECT_ACCESS } from "./access.js";
import type { Ledger } from "./ledger.js";
import { turnKey } from "./purged-texts.js";
import { appendRedacted } from "./sources.js";

/** A user waits for this, and the process may be killed while it waits for a lock. */
const PATIENCE_MS = 300;
/** Trying again would not help. */
const FINAL = ["conflict", "forbidden", "invalid_id", "validation"];

const turnSchema = z.object({
  scope_id: z.string(),
  source: newSourceSchema.extend({ session_id: z.string(), occurred_at: z.string() }),
});
/** Its source is already redacted. */
export type KeptTurn = z.output<typeof turnSchema>;

const folderOf = ({ store }: Ledger): string => `${store.location}.waiting`;
const isFinal = (error: unknown): boolean => FINAL.includes(codeOf(error) ?? "");

/** Oldest first. */
function waitingFiles(ledger: Ledger): string[] {
  const folder = folderOf(ledger);
  if (ledger.store.tenant !== "" || !existsSync(folder)) return [];
  const names = readdirSync(folder).filter((name) => name.endsWith(".json"));
  return names.sort().map((name) => join(folder, name));
}

/** `isDue` is asked under the write lock, since the turn may have been stored and purged while this waited for it. */
function store(ledger: Ledger, { scope_id, source }: KeptTurn, isDue: () => boolean): Promise<void> {
  return ledger.hold(scope_id, (held) =>
    held.exclusive(() =>
      ledger.store.write(async (db) => {
        const purges = await lastPurges(db, (await findScope(db, scope_id))?.id, [source.session_id, turnKey(source)]);
        const purgedAt = Math.max(purges(source.session_id), purges(turnKey(source)));
        // A purge that lies in the future only shows that the clock was set back.
        const wasPurged = Date.parse(source.occurred_at) < purgedAt && purgedAt <= Date.now();
        if (isDue() && !wasPurged) await appendRedacted(await ledger.enter(db, scope_id, "write"), [source]);
      }),
    ),
  );
}

/** Stores the turns that wait, whoever asks: each was allowed into its scope when it was set aside. */
export async function storeWaitingTurns(caller: Ledger): Promise<void> {
  const ledger = caller.as(caller.store, PROJECT_ACCESS);
  for (const file of waitingFiles(ledger)) {
    const turn = turnSchema.safeParse(attempt(() => JSON.parse(readFileSync(file, "utf8")))).data;
    try {
      if (turn) await store(ledger, turn, () => existsSync(file));
    } catch (error) {
      if (!isFinal(error)) throw error;
    }
    rmSync(file, { force: true });
  }
}

/** Stores a turn after `earlier` work and the turns that wait. If that takes long or fails, it waits with them. */
export async function keepTurn(ledger: Ledger, turn: KeptTurn, earlier?: Promise<void>): Promise<void> {
  const name = `${turn.source.occurred_at.replace(/\D/g, "")}-${sha256(turn.scope_id + turn.source.source_id)}.json`;
  const file = join(folderOf(ledger), name);
  let isAside = false;
  const stored = (async () => {
    await earlier;
    await storeWaitingTurns(ledger);
    await store(ledger, turn, () => !isAside || existsSync(file));
    if (isAside) rmSync(file, { force: true });
  })();
  try {
    await within(PATIENCE_MS, stored, "the database is busy");
  } catch (error) {
    if (isFinal(error)) throw error;
    writePrivateFile(file, JSON.stringify(turn));
    isAside = true;
    if (codeOf(error) !== "timeout") throw error;
  }
}
