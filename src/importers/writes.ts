// The writes that transcripts and other tools' memories have in common.

import { setTimeout as sleep } from "node:timers/promises";
import { type ImportedSource, storeWantedSources, wantedSources } from "../memory/imported/sessions.js";
import type { ScopeWrite } from "../memory/ledger.js";
import { type Turn, turnSource } from "../memory/sources.js";
import { MAX_SOURCE_BYTES } from "../model/fields.js";
import { clipBytes } from "../text/clip.js";
import { stripInjected } from "../text/frame.js";
import { isWhollyHidden, redact } from "../text/redact.js";
import type { ImportJob } from "./importer.js";

/** A transaction holds at most about this much, so that it keeps the database for tens of milliseconds. */
export const BATCH = { rows: 200, characters: 128 * 1024 };
/** Longer than the interval at which another process retries a busy database. */
const PAUSE_MS = 12;
const MAX_BUSY_MS = 60;
let busyMs = 0;

/** Runs a write, and after enough of them leaves the database free for a prompt that is waiting for it. */
export async function paced<T>(write: () => Promise<T>): Promise<T> {
  const start = performance.now();
  const result = await write();
  busyMs += performance.now() - start;
  if (busyMs > MAX_BUSY_MS) {
    busyMs = 0;
    await sleep(PAUSE_MS);
  }
  return result;
}

/**
 * A turn as sources. The first is the one that a plugin captures, from the first `capturedLength` characters if it
 * sends no more than that. Text past the limit of a source follows in further ones.
 */
export function sourcesOf({ text, ...turn }: Required<Turn>, capturedLength?: number): ImportedSource[] {
  const said = (piece: string): ImportedSource => {
    const { source_id, content } = turnSource({ ...turn, text: piece });
    return { ...turn, source_id, content };
  };
  const first = said(stripInjected(text.slice(0, capturedLength)));
  const sources = [first];
  if (Buffer.byteLength(text) > MAX_SOURCE_BYTES / 2) {
    // Redacted as a whole, so that no cut separates a secret from what gives it away.
    for (let rest = redact(stripInjected(text)).trim().slice(first.content.length); rest !== ""; ) {
      const piece = clipBytes(rest.slice(0, MAX_SOURCE_BYTES), MAX_SOURCE_BYTES);
      sources.push(said(piece));
      rest = rest.slice(piece.length);
    }
  }
  return sources.filter(({ content }) => !isWhollyHidden(content));
}

/** Stores the sources that the scope lacks and the user has not purged. With none, it takes no lock. */
export async function addSources(
  job: ImportJob,
  scopeId: string,
  sources: readonly ImportedSource[],
  options: { asPrompts?: boolean; alongside?(write: ScopeWrite): Promise<unknown> } = {},
): Promise<number> {
  const { wanted, purged } = await wantedSources(job, scopeId, sources);
  const store = async (write: ScopeWrite): Promise<number> => {
    const { length } = await storeWantedSources(write, wanted, options);
    await options.alongside?.(write);
    job.report.added(write.scope.scope_id, length);
    return length;
  };
  const added = wanted.length > 0 ? await paced(() => job.ledger.write(scopeId, store)) : 0;
  job.report.leftOut(sources.length - added, purged);
  return added;
}
