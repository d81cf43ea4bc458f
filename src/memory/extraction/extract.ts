import type { Source } from "../../model/source.js";
import {
  type ExtractionCall,
  extractionCallsWith,
  finishExtractionCall,
  insertExtractionCall,
  tokensSpentSince,
} from "../../store/extraction.js";
import { CortexError, codeOf, messageOf } from "../../system/errors.js";
import type { Log } from "../../system/log.js";
import { proposeIn } from "../candidates.js";
import type { Ledger } from "../ledger.js";
import { saveMemoryIn } from "../memories.js";
import { readableScopes } from "../scopes.js";
import { advanceCursor, readCursor } from "../sources.js";
import { callModel, type ExtractionSettings, MAX_OUTPUT_TOKENS, refusedTheText } from "./model.js";
import { INSTRUCTIONS, readAnswer, takeWindow, type Window } from "./window.js";

const CURSOR = "extraction";
const MAX_ATTEMPTS = 3;
const MAX_WINDOW_SOURCES = 200;

export interface ExtractionReport {
  sources: number;
  memories: number;
  candidates: number;
  tokens: number;
  /** Every window of the scope that was given up, by the positions of its sources. */
  set_aside: { from: number; to: number }[];
  stopped: "done" | "daily_cap" | "error";
  error?: string;
}

interface Job {
  ledger: Ledger;
  scopeId: string;
  settings: ExtractionSettings & { model: string };
  log: Log;
  report: ExtractionReport;
}

/** Books the most that the call can cost before it is made, so that neither a crash nor a rival breaks the cap. */
function reserve(
  { ledger, scopeId, settings }: Job,
  from: number,
  window: Window,
): Promise<ExtractionCall | undefined> {
  const tokens = Math.ceil(Buffer.byteLength(INSTRUCTIONS + window.text) / 2) + MAX_OUTPUT_TOKENS;
  const to_position = (window.sources.at(-1) as Source).position;
  return ledger.write(scopeId, async ({ db, scope, now }) => {
    if ((await tokensSpentSince(db, now.slice(0, 10))) + tokens > settings.daily_tokens) return undefined;
    return insertExtractionCall(db, {
      scope_key: scope.id,
      from_position: from,
      to_position,
      tokens,
      outcome: "started",
      created_at: now,
    });
  });
}

async function storeAnswer(
  { ledger, scopeId, report }: Job,
  call: ExtractionCall,
  window: Window,
  reply: string,
): Promise<void> {
  const { memories, candidates } = readAnswer(reply, window);
  await ledger.write(scopeId, async (write) => {
    await advanceCursor(write, CURSOR, call.from_position, call.to_position);
    const personal = write.store.tenant === "";
    for (const memory of memories) await saveMemoryIn(write, { ...memory, origin: "auto", personal });
    for (const candidate of candidates) await proposeIn(write, candidate, { automatic: {} });
    await finishExtractionCall(write.db, call.id, { tokens: call.tokens, outcome: "stored" });
  });
  report.sources += window.sources.length;
  report.memories += memories.length;
  report.candidates += candidates.length;
}

async function countFailure({ ledger, scopeId, log }: Job, call: ExtractionCall, error: unknown): Promise<void> {
  await ledger.write(scopeId, async (write) => {
    const failures = await extractionCallsWith(write.db, write.scope.id, "failed", call.from_position);
    const giveUp = failures.length + 1 >= MAX_ATTEMPTS;
    await finishExtractionCall(write.db, call.id, { tokens: call.tokens, outcome: giveUp ? "set_aside" : "failed" });
    if (!giveUp) return;
    await advanceCursor(write, CURSOR, call.from_position, call.to_position);
    log.failure(
      "extraction",
      `sources ${call.from_position + 1}–${call.to_position} of ${scopeId} were set aside: ${messageOf(error)}`,
    );
  });
}

/** One attempt at the next window. The model is called outside every lock. Returns why to stop, if so. */
async function step(job: Job): Promise<ExtractionReport["stopped"] | undefined> {
  const { ledger, scopeId, settings, report } = job;
  const { position, sources } = await readCursor(ledger, scopeId, CURSOR, MAX_WINDOW_SOURCES);
  if (sources.length === 0) return "done";
  const window = takeWindow(sources, settings.window_bytes);
  const call = await reserve(job, position, window);
  if (!call) return "daily_cap";
  let answered = false;
  try {
    const reply = await callModel(settings, INSTRUCTIONS, window.text);
    answered = true;
    call.tokens = reply.tokens ?? call.tokens;
    report.tokens += call.tokens;
    await storeAnswer(job, call, window, reply.text);
  } catch (error) {
    if (!answered) call.tokens = 0;
    if (answered ? codeOf(error) === "validation" : refusedTheText(error)) await countFailure(job, call, error);
    else {
      // Not the window's fault, so it stays next in line.
      await ledger.store.write((db) =>
        finishExtractionCall(db, call.id, { tokens: call.tokens, outcome: "unreachable" }),
      );
      job.log.failure("extraction", error);
      report.error = messageOf(error);
      return "error";
    }
  }
  return undefined;
}

/** Turns the sources past the cursor into memories that cite them, and into candidates. */
export async function extract(
  ledger: Ledger,
  scopeId: string,
  { model, ...settings }: ExtractionSettings,
  log: Log,
): Promise<ExtractionReport> {
  if (!model)
    throw new CortexError(
      "config",
      "no model is configured; set extraction.model, and extraction.url or extraction.api_key",
    );
  const report: ExtractionReport = {
    sources: 0,
    memories: 0,
    candidates: 0,
    tokens: 0,
    set_aside: [],
    stopped: "done",
  };
  const setAside = (): Promise<ExtractionCall[]> =>
    ledger.read(scopeId, async (db, scope) => (scope ? extractionCallsWith(db, scope.id, "set_aside") : []));
  const before = (await setAside()).length;
  let stopped: ExtractionReport["stopped"] | undefined;
  while (!stopped) {
    stopped = await step({ ledger, scopeId, settings: { ...settings, model }, log, report });
    // A model that can do none of it must not send the whole log aside.
    if (!stopped && report.sources === 0 && (await setAside()).length - before >= 2) {
      report.error = "the model failed on two windows in a row; check extraction.model";
      stopped = "error";
    }
  }
  const set_aside = (await setAside()).map((call) => ({ from: call.from_position + 1, to: call.to_position }));
  return { ...report, set_aside, stopped };
}

/** For the schedule: every scope, until the cap is reached or the model fails. */
export async function extractEverywhere(ledger: Ledger, settings: ExtractionSettings, log: Log): Promise<void> {
  for (const { scope_id } of await ledger.store.read((db) => readableScopes(ledger, db))) {
    if ((await extract(ledger, scope_id, settings, log)).stopped !== "done") return;
  }
}

export function describeExtraction({
  sources,
  memories,
  candidates,
  tokens,
  set_aside,
  stopped,
  error,
}: ExtractionReport): string {
  return [
    `Read ${sources} sources for ${tokens} tokens: ${memories} memories, ${candidates} candidates.`,
    ...set_aside.map(
      ({ from, to }) => `Set aside after ${MAX_ATTEMPTS} failures: sources ${from}–${to}. They are still searched.`,
    ),
    ...(stopped === "daily_cap" ? ["Stopped at extraction.daily_tokens; the rest waits for the next day."] : []),
    ...(error ? [`Stopped: ${error}`] : []),
  ].join("\n");
}
