import type { z } from "zod";
import { label } from "../model/fields.js";
import {
  type Claim,
  EMPTY_HANDOFF,
  type Handoff,
  type HandoffState,
  handoffFieldsSchema,
  responseSchema,
  UNFINISHED,
} from "../model/handoff.js";
import { type RecordRow, recordsIn } from "../store/records.js";
import { deleteRevisionsBefore } from "../store/revisions.js";
import { deleteRows, idsOf } from "../store/rows.js";
import { CortexError } from "../system/errors.js";
import { validate } from "../system/validate.js";
import { type CheckCode, checkedCitation } from "./evidence.js";
import { parseId, type Target } from "./ids.js";
import { HANDOFFS } from "./kinds/handoff.js";
import type { Ledger, ScopeWrite } from "./ledger.js";
import { listRecords } from "./records.js";
import { changeRow, checkRevision, put } from "./revisions.js";

const KEPT_CHECKPOINTS = 200;
const KEPT_CHECKPOINT_REVISIONS = 10;

/** The line of work that a caller on this branch means when it names none. */
export const defaultLine = (branch?: string): string => branch ?? "default";

const stateOf = (row: RecordRow): HandoffState => JSON.parse(row.state);

async function toClaim(
  write: ScopeWrite,
  entry: string | { claim: string; evidence?: string },
  checkCode?: CheckCode,
): Promise<Claim> {
  const [, head, tail] = typeof entry === "string" ? (/^(.+) @ (\S+)$/s.exec(entry) ?? []) : [];
  const { claim, evidence: cited } = typeof entry === "string" ? { claim: head ?? entry, evidence: tail } : entry;
  const evidence = cited && (await checkedCitation(write, cited, checkCode));
  if (evidence) return { claim, basis: "verified", evidence };
  if (typeof entry === "string") return { claim: entry, basis: "declared" };
  if (!cited) return { claim, basis: "declared" };
  throw new CortexError(
    "validation",
    "evidence must be a memory (#12), a source (s12 or its id) or, in a project, PATH:FROM-TO",
  );
}

/**
 * Writes the next revision of a line, and opens it. Fields that are left out come from the line's latest unfinished
 * work, a checkpoint included.
 */
export async function saveHandoff(
  ledger: Ledger,
  scopeId: string,
  input: z.input<typeof handoffFieldsSchema> & { line?: string },
  { expected, checkCode }: { expected?: number; checkCode?: CheckCode } = {},
): Promise<Handoff> {
  const { line, progress, ...fields } = validate(handoffFieldsSchema.extend({ line: label().optional() }), input);
  const name = line ?? defaultLine(fields.branch);
  return ledger.write(scopeId, async (write) => {
    const [head] = await recordsIn(write.db, write.scope.id, { kinds: ["handoff"], name, limit: 1 });
    checkRevision(HANDOFFS, write, head, expected);
    const [base] = await recordsIn(write.db, write.scope.id, {
      kinds: HANDOFFS.variants,
      statuses: UNFINISHED,
      name,
      limit: 1,
    });
    const { note: _note, ...earlier }: Partial<HandoffState> = base ? stateOf(base) : {};
    const given = Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
    const state = { ...EMPTY_HANDOFF, ...earlier, ...given };
    if (!state.objective) throw new CortexError("validation", "objective: a new handoff needs one");
    if (progress) {
      state.progress = [];
      for (const entry of progress) state.progress.push(await toClaim(write, entry, checkCode));
    }
    const row = await put(write, HANDOFFS, head ?? { kind: "handoff", name }, { status: "open", state });
    return HANDOFFS.view(write.store, write.scope.scope_id, row);
  });
}

/** Closes the line's other checkpoints that were last touched before `time`. */
async function closeCheckpoints(write: ScopeWrite, line: string, time: string): Promise<void> {
  const filter = { kinds: ["checkpoint"], statuses: UNFINISHED, name: line, limit: KEPT_CHECKPOINTS };
  for (const row of await recordsIn(write.db, write.scope.id, filter)) {
    const state = { ...stateOf(row), note: "Later work on this line finished." };
    if (row.updated_at < time) await put(write, HANDOFFS, row, { status: "closed", state });
  }
}

/** The receiver accepts, asks or declines; an outcome closes the line. */
export async function respondToHandoff(
  ledger: Ledger,
  target: Target,
  input: z.input<typeof responseSchema>,
  expected?: number,
): Promise<Handoff> {
  const { action, note, outcome = "succeeded" } = validate(responseSchema, input);
  if (action === "ask" && !note) throw new CortexError("validation", "note: say what you need to know");
  const status = ({ accept: "accepted", ask: "asked", decline: "declined", close: "closed" } as const)[action];
  return changeRow(HANDOFFS, ledger, target, { expected }, async (write, row) => {
    if (row.status === "closed")
      throw new CortexError("conflict", `the line "${row.name}" is closed; a new handoff opens it again`);
    const state = { ...stateOf(row), note, ...(action === "close" && { outcome }) };
    const next = await put(write, HANDOFFS, row, { status, state });
    if (action === "close") await closeCheckpoints(write, row.name, write.now);
    return next;
  });
}

/** Keeps a session's running checkpoint. A session that finishes also finishes what was cut off before it began. */
export function saveCheckpoint(
  ledger: Ledger,
  scopeId: string,
  session: { id: string; started_at: string },
  state: HandoffState,
  finished: boolean,
): Promise<void> {
  const name = defaultLine(state.branch);
  return ledger.write(scopeId, async (write) => {
    const { db, scope } = write;
    const own = await recordsIn(db, scope.id, {
      kinds: ["checkpoint"],
      sessionId: session.id,
      limit: KEPT_CHECKPOINTS,
    });
    // After a change of branch the work goes on under the new line alone.
    const obsolete = own.filter((row) => row.name !== name);
    const head = own.find((row) => row.name === name);
    if (!head)
      obsolete.push(
        ...(await recordsIn(db, scope.id, { kinds: ["checkpoint"], offset: KEPT_CHECKPOINTS, limit: 100 })),
      );
    await deleteRows(db, "records", idsOf(obsolete));
    const version = { status: finished ? "closed" : "open", state };
    const row = await put(write, HANDOFFS, head ?? { kind: "checkpoint", name, session_id: session.id }, version);
    await deleteRevisionsBefore(db, "records", row.id, row.revision - KEPT_CHECKPOINT_REVISIONS + 1);
    if (finished) await closeCheckpoints(write, name, session.started_at);
  });
}

/** The handoff that a line's name or an id (`h12`) means: of a line, its unfinished work before its past. */
export async function findHandoff(ledger: Ledger, scopeId: string, lineOrId: string): Promise<Target> {
  const ofLine = await listRecords(HANDOFFS, ledger, scopeId, { name: lineOrId });
  const unfinished = ofLine.filter(({ status }) => UNFINISHED.includes(status));
  const found = unfinished.find(({ automatic }) => !automatic) ?? unfinished[0] ?? ofLine[0];
  if (found) return { id: found.id, scope_id: scopeId };
  if (/^h?(\d+|[0-9a-f-]{36})$/.test(lineOrId)) return { id: parseId(lineOrId.replace(/^h/, "")), scope_id: scopeId };
  throw new CortexError("not_found", `there is no handoff on the line "${lineOrId}" in scope ${scopeId}`);
}
