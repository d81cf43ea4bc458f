import { allFileMarks, type FileMark, putFileMarks } from "../../store/imports.js";
import { latestPurge } from "../../store/purge-marks.js";
import type { Ledger } from "../ledger.js";

export type { FileMark };

/** What earlier imports noted of their files, and the time of the latest purge. */
export const readFileMarks = (ledger: Ledger): Promise<{ marks: FileMark[]; lastPurge: string | null }> =>
  ledger.store.read(async (db) => ({ marks: await allFileMarks(db), lastPurge: await latestPurge(db) }));

export async function saveFileMarks(ledger: Ledger, marks: readonly FileMark[]): Promise<void> {
  if (marks.length > 0) await ledger.store.write((db) => putFileMarks(db, marks));
}
