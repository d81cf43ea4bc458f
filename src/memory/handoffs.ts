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
import { ensureMachineId } from "../store/machine.js";
import { checkpointsContinuing, type RecordRow, recordsIn } from "../store/records.js";
import { CortexError } from "../system/errors.js";
import { validate } from "../system/validate.js";
import { type CheckCode, checkedCitation } from "./evidence.js";
import { NO_OBJECTIVE } from "./handoff-view.js";
import { parseId, type Target } from "./ids.js";
import { HANDOFFS } from "./kinds/handoff.js";
import type { Ledger, ScopeWrite } from "./ledger.js";
import { listRecords, readRecord, viewsOf } from "./records.js";
import { changeRow, checkRevision, put } from "./revisions.js";

const MAX_ON_A_LINE = 200;

/** The line of work that a caller on this branch means when it names none. */
export const defaultLine = (branch?: string): string => branch ?? "default";

export const stateOf = (row: RecordRow): HandoffState => JSON.parse(row.state);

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

export const isUnfinished = ({ status }: { status: string }): boolean => UNFINISHED.some((each) => each === status);

/** Whose handoffs this write makes: a token's on the team server, and otherwise this machine's. */
const ownerOf = async ({ db, writer }: ScopeWrite): Promise<string> => writer?.writer_id ?? ensureMachineId(db);

const ANY_OBJECTIVE = new Set("the a an to of for and in on with please".split(" "));

function wordsOf(text: string): string[] {
  const words = text.toLowerCase().match(/\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{N}])+/gu) ?? [];
  return words.filter((word) => !ANY_OBJECTIVE.has(word));
}

/** One says all that the other says, as "Move billing to v2" and "move the billing module to v2" do. */
function isSameObjective(one: string, other: string): boolean {
  const [short = [], long = []] = [wordsOf(one), wordsOf(other)].sort((a, b) => a.length - b.length);
  return one === other || (short.length > 0 && short.every((word) => long.includes(word)));
}

/** What a new revision takes over. An objective that was a prompt keeps its pointer, for a purge of that prompt. */
function inherited(handoff: Handoff): Partial<HandoffState> {
  const { objective, progress, blockers, next_step, omissions, branch, commit, host, todos, files, tests } = handoff;
  const { request_source, reply_source } = handoff;
  const said = { progress, blockers, next_step, omissions, branch, commit, host, todos, files, tests, reply_source };
  return objective === NO_OBJECTIVE ? said : { objective, request_source, ...said };
}

/**
 * Writes a handoff, and opens it. With no objective, or with the objective of the writer's own unfinished work on the
 * line, it goes on from that work, which may be a checkpoint: fields that are left out come from there. Another
 * objective makes a new handoff that inherits nothing, and leaves the earlier one as it is.
 */
export async function saveHandoff(
  ledger: Ledger,
  scopeId: string,
  input: z.input<typeof handoffFieldsSchema> & { line?: string },
  { expected, checkCode, sessionId }: { expected?: number; checkCode?: CheckCode; sessionId?: string } = {},
): Promise<Handoff> {
  const { line, progress, ...fields } = validate(handoffFieldsSchema.extend({ line: label().optional() }), input);
  const name = line ?? defaultLine(fields.branch);
  return ledger.write(scopeId, async (write) => {
    const owner = await ownerOf(write);
    const onLine = await recordsIn(write.db, write.scope.id, { kinds: HANDOFFS.variants, name, limit: MAX_ON_A_LINE });
    // A handoff from before there were owners is revised only by a caller that names its revision.
    const own = onLine.filter(
      (row) => row.kind === "checkpoint" || (stateOf(row).owner ?? (expected && owner)) === owner,
    );
    const rowOf = (handoff?: Handoff): RecordRow | undefined => own.find(({ uuid }) => uuid === handoff?.uuid);
    const written = own.filter(({ kind }) => kind === "handoff");
    const open = await viewsOf(HANDOFFS, write, own.filter(isUnfinished));

    const { objective } = fields;
    const fits = (each: Handoff): boolean =>
      (sessionId === undefined || each.session_id === sessionId) &&
      (objective === undefined || !!expected || isSameObjective(objective, each.objective));
    // A caller that names a revision has read the written handoff, and means that one.
    const latest = open.find((each) => fits(each) && !(expected && each.automatic));
    const base = open.find(({ uuid, automatic }) => !automatic && uuid === latest?.continues) ?? latest;
    const revised = base && !base.automatic ? rowOf(base) : undefined;
    checkRevision(HANDOFFS, write, revised ?? written[0], expected);
    const head = revised ?? (expected ? written[0] : written.find((row) => !isUnfinished(row)));

    const given = Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
    const state = { ...EMPTY_HANDOFF, objective: "", ...(base && inherited(base)), ...given, owner };
    if (objective !== undefined) delete state.request_source;
    if (!state.objective) throw new CortexError("validation", "objective: a new handoff needs one");
    if (progress) {
      state.progress = [];
      for (const entry of progress) state.progress.push(await toClaim(write, entry, checkCode));
    }
    const row = await put(write, HANDOFFS, head ?? { kind: "handoff", name }, { status: "open", state });
    const checkpoint = base?.automatic ? rowOf(base) : undefined;
    if (checkpoint) {
      const linked = { ...stateOf(checkpoint), continues: row.uuid };
      await put(write, HANDOFFS, checkpoint, { status: checkpoint.status, state: linked });
    }
    return (await viewsOf(HANDOFFS, write, [row]))[0] as Handoff;
  });
}

/** The receiver accepts, asks or declines; an outcome closes the handoff. Whoever accepts it becomes its owner. */
export async function respondToHandoff(
  ledger: Ledger,
  target: Target,
  input: z.input<typeof responseSchema>,
  expected?: number,
): Promise<Handoff> {
  const { action, note, outcome = "succeeded" } = validate(responseSchema, input);
  if (action === "ask" && !note) throw new CortexError("validation", "note: say what you need to know");
  const status = ({ accept: "accepted", ask: "asked", decline: "declined", close: "closed" } as const)[action];
  await changeRow(HANDOFFS, ledger, target, { expected }, async (write, row) => {
    if (row.status === "closed")
      throw new CortexError("conflict", `the line "${row.name}" is closed; a new handoff opens it again`);
    // This revision is newer than the checkpoints, so it must carry how far they got.
    const [{ todos, tests, files, reply_source }] = (await viewsOf(HANDOFFS, write, [row])) as [Handoff];
    const state = { ...stateOf(row), todos, tests, files, reply_source, note };
    if (action === "close") state.outcome = outcome;
    if (action === "accept" && row.kind === "handoff") state.owner = await ownerOf(write);
    const next = await put(write, HANDOFFS, row, { status, state });
    if (!isUnfinished(next)) await releaseCheckpoints(write, row.uuid);
    return next;
  });
  const { history: _history, ...handoff } = await readRecord(HANDOFFS, ledger, target);
  return handoff;
}

/** Closes the checkpoints of a handoff that has ended. */
async function releaseCheckpoints(write: ScopeWrite, uuid: string): Promise<void> {
  for (const row of (await checkpointsContinuing(write.db, write.scope.id, uuid)).filter(isUnfinished))
    await put(write, HANDOFFS, row, { status: "closed", state: { ...stateOf(row), note: "Its handoff has ended." } });
}

/**
 * The handoff that a line's name or an id (`h12`) means. Of a line, that is its unfinished work before its past, and
 * one's own before another's. With `own`, another's is found only by its id.
 */
export async function findHandoff(
  ledger: Ledger,
  scopeId: string,
  lineOrId: string,
  { own = false } = {},
): Promise<Target> {
  const ofLine = await listRecords(HANDOFFS, ledger, scopeId, { name: lineOrId });
  const mine = ofLine.filter(({ from_elsewhere }) => !from_elsewhere);
  const unfinished = (own ? mine : [...mine, ...ofLine]).filter(isUnfinished);
  const found = unfinished.find(({ automatic }) => !automatic) ?? unfinished[0] ?? (own ? mine : ofLine)[0];
  if (found) return { id: found.id, scope_id: scopeId };
  if (/^h?(\d+|[0-9a-f-]{36})$/.test(lineOrId)) return { id: parseId(lineOrId.replace(/^h/, "")), scope_id: scopeId };
  const [other] = ofLine;
  const hint = other ? `; h${other.id} is from another person or machine, so name it by that id` : "";
  throw new CortexError(
    "not_found",
    `there is no handoff${other ? " of yours" : ""} on the line "${lineOrId}" in scope ${scopeId}${hint}`,
  );
}
