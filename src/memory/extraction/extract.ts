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
import { DAY_MS } from "../../system/time.js";
import { proposeIn } from "../candidates.js";
import type { Ledger } from "../ledger.js";
import { saveMemoryIn } from "../memories.js";
import { readableScopes } from "../scopes.js";
import {
  type AnswerLimit,
  callModel,
  type ExtractionSettings,
  mayBeTheText,
  type Reply,
  refusesMaxTokens,
  waitAskedBy,
} from "./model.js";
import { newSources, type Queue, setAsideSources, setAsideWindows } from "./queue.js";
import { INSTRUCTIONS, readAnswer, takeWindow, type Window } from "./window.js";

const MAX_ATTEMPTS = 3;
const MIN_WINDOW_BYTES = 1000;
const ANSWER_TOKENS = 2000;
/** For a model that thinks first, which counts against the same limit. */
const THINKING_TOKENS = 16_000;

type Stop = "done" | "daily_cap" | "error";

export interface ExtractionReport {
  sources: number;
  memories: number;
  candidates: number;
  tokens: number;
  /** Every window of the scope that was given up, by the positions of its sources. */
  set_aside: { from: number; to: number }[];
  stopped: Stop;
  error?: string;
  /** From the provider's `Retry-After`. */
  retry_at?: string;
}

interface Job {
  ledger: Ledger;
  scopeId: string;
  settings: ExtractionSettings & { model: string };
  log: Log;
  report: ExtractionReport;
  queue: Queue;
  limit: AnswerLimit;
  /** The model took no more than `ANSWER_TOKENS`. */
  refusedRoom?: boolean;
  windowBytes: number;
  /** How many windows of the queue were set aside. */
  givenUp: number;
}

/** Books the most that the call can cost before it is made, so that neither a crash nor a rival breaks the cap. */
function reserve(
  { ledger, scopeId, settings, limit }: Job,
  from: number,
  window: Window,
): Promise<ExtractionCall | undefined> {
  const tokens = Math.ceil(Buffer.byteLength(INSTRUCTIONS + window.text) / 2) + limit.tokens;
  return ledger.write(scopeId, async ({ db, scope, now }) => {
    if ((await tokensSpentSince(db, now.slice(0, 10))) + tokens > settings.daily_tokens) return undefined;
    return insertExtractionCall(db, {
      scope_key: scope.id,
      from_position: from,
      to_position: window.sources.at(-1)?.position ?? from,
      tokens,
      outcome: "started",
      created_at: now,
    });
  });
}

/** Calls the model, outside every lock, and corrects the booking in `call`. */
async function ask({ settings, limit, report }: Job, call: ExtractionCall, text: string): Promise<Reply> {
  const booked = call.tokens;
  call.tokens = 0;
  const reply = await callModel(settings, INSTRUCTIONS, text, limit);
  call.tokens = reply.tokens ?? booked;
  report.tokens += call.tokens;
  return reply;
}

/** Ends a call that counts against no window. */
const excuse = ({ ledger }: Job, { id, tokens }: ExtractionCall): Promise<void> =>
  ledger.store.write((db) => finishExtractionCall(db, id, { tokens, outcome: "unreachable" }));

function stopAt({ log, report }: Job, error: unknown): "error" {
  log.failure("extraction", error);
  report.error = messageOf(error);
  const wait = waitAskedBy(error);
  if (wait) report.retry_at = new Date(Date.now() + Math.min(wait, DAY_MS)).toISOString();
  return "error";
}

async function storeAnswer(
  { ledger, scopeId, report, queue }: Job,
  call: ExtractionCall,
  window: Window,
  reply: string,
): Promise<void> {
  const { memories, candidates } = readAnswer(reply, window);
  await ledger.write(scopeId, async (write) => {
    await queue.advance(write, call.from_position, call.to_position);
    const personal = write.store.tenant === "";
    for (const memory of memories) await saveMemoryIn(write, { ...memory, origin: "auto", personal });
    for (const candidate of candidates) await proposeIn(write, candidate, { automatic: {} });
    await finishExtractionCall(write.db, call.id, { tokens: call.tokens, outcome: "stored" });
  });
  report.sources += window.sources.length;
  report.memories += memories.length;
  report.candidates += candidates.length;
}

async function countFailure(job: Job, call: ExtractionCall, error: unknown): Promise<void> {
  const { ledger, scopeId, log, queue } = job;
  await ledger.write(scopeId, async (write) => {
    const failures = await extractionCallsWith(write.db, write.scope.id, "failed", call.from_position);
    const giveUp = failures.length + 1 >= MAX_ATTEMPTS;
    await finishExtractionCall(write.db, call.id, { tokens: call.tokens, outcome: giveUp ? "set_aside" : "failed" });
    if (!giveUp) return;
    await queue.advance(write, call.from_position, call.to_position);
    job.givenUp++;
    job.windowBytes = job.settings.window_bytes;
    log.failure(
      "extraction",
      `sources ${call.from_position + 1}–${call.to_position} of ${scopeId} were set aside: ${messageOf(error)}`,
    );
  });
}

/** Asks about a text that nothing can be wrong with. If that fails too, no window is at fault, and it says to stop. */
async function tryTrivialText(job: Job, { from_position, created_at }: ExtractionCall): Promise<Stop | undefined> {
  const greeting = {
    source_id: "",
    position: from_position,
    author: "user",
    occurred_at: created_at,
    content: "Hello.",
  };
  const window = takeWindow([greeting as Source], MIN_WINDOW_BYTES);
  const call = await reserve(job, from_position, window);
  if (!call) return "daily_cap";
  try {
    readAnswer((await ask(job, call, window.text)).text, window);
    return undefined;
  } catch (error) {
    return stopAt(job, error);
  } finally {
    await excuse(job, call);
  }
}

/** Changes the answer's limit if the failure calls for it, and says whether it did. Each change happens once a run. */
function adjustLimit(job: Job, error: unknown, reply?: Reply): boolean {
  const { limit, settings } = job;
  const roomy = Math.max(ANSWER_TOKENS, Math.min(THINKING_TOKENS, Math.floor(settings.daily_tokens / 4)));
  if (limit.name === "max_tokens" && settings.provider === "openai" && refusesMaxTokens(error)) {
    job.limit = { name: "max_completion_tokens", tokens: roomy };
  } else if (reply?.cut && limit.tokens < roomy && !job.refusedRoom) {
    job.limit = { ...limit, tokens: roomy };
  } else if (limit.name === "max_tokens" && limit.tokens > ANSWER_TOKENS && mayBeTheText(error)) {
    job.limit = { ...limit, tokens: ANSWER_TOKENS };
    job.refusedRoom = true;
  }
  return job.limit !== limit;
}

/** One attempt at the next window. Returns why to stop, if so. */
async function step(job: Job): Promise<Stop | undefined> {
  const { position, sources } = await job.queue.read();
  if (sources.length === 0) return "done";
  const window = takeWindow(sources, job.windowBytes);
  const call = await reserve(job, position, window);
  if (!call) return "daily_cap";
  let reply: Reply | undefined;
  try {
    reply = await ask(job, call, window.text);
    await storeAnswer(job, call, window, reply.text);
    return undefined;
  } catch (error) {
    await excuse(job, call);
    if (!(reply ? codeOf(error) === "validation" : mayBeTheText(error))) return stopAt(job, error);
    if (adjustLimit(job, error, reply)) return undefined;
    const stop = await tryTrivialText(job, call);
    if (stop) return stop;
    const bytes = Buffer.byteLength(window.text);
    // The window may be more than the model's context holds, or have one source that is refused.
    if (!reply && bytes > MIN_WINDOW_BYTES) job.windowBytes = Math.max(MIN_WINDOW_BYTES, Math.floor(bytes / 2));
    else await countFailure(job, call, error);
    return undefined;
  }
}

/**
 * Turns the sources past the cursor into memories that cite them, and into candidates. With `retry`, it begins with
 * those that were set aside.
 */
export async function extract(
  ledger: Ledger,
  scopeId: string,
  { model, ...settings }: ExtractionSettings,
  log: Log,
  { retry = false } = {},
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
  const queues = (retry ? await setAsideWindows(ledger, scopeId) : []).map((window) =>
    setAsideSources(ledger, scopeId, window),
  );
  const job: Job = {
    ...{ ledger, scopeId, log, report, settings: { ...settings, model } },
    queue: newSources(ledger, scopeId),
    limit: { name: "max_tokens", tokens: ANSWER_TOKENS },
    windowBytes: settings.window_bytes,
    givenUp: 0,
  };
  for (const queue of [...queues, job.queue]) {
    Object.assign(job, { queue, givenUp: 0 });
    let stopped: Stop | undefined;
    while (!stopped) {
      stopped = await step(job);
      // A model that can do none of it must not send the whole log aside.
      if (!stopped && report.sources === 0 && job.givenUp >= 2 && !queues.includes(queue)) {
        report.error = "the model failed on two windows in a row; check extraction.model";
        stopped = "error";
      }
    }
    report.stopped = stopped;
    if (stopped !== "done") break;
  }
  const windows = await setAsideWindows(ledger, scopeId);
  return { ...report, set_aside: windows.map((call) => ({ from: call.from_position + 1, to: call.to_position })) };
}

/** When the provider said to come back. */
const retryAt = new WeakMap<Ledger, string>();

/** For the schedule: every scope, until the cap is reached or the model fails. */
export async function extractEverywhere(ledger: Ledger, settings: ExtractionSettings, log: Log): Promise<void> {
  if (new Date().toISOString() < (retryAt.get(ledger) ?? "")) return;
  for (const { scope_id } of await ledger.store.read((db) => readableScopes(ledger, db))) {
    const { stopped, retry_at } = await extract(ledger, scope_id, settings, log);
    if (retry_at) retryAt.set(ledger, retry_at);
    if (stopped !== "done") return;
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
    ...(set_aside.length > 0 ? ['"cortex extract --retry" tries them again.'] : []),
    ...(stopped === "daily_cap" ? ["Stopped at extraction.daily_tokens; the rest waits for the next day."] : []),
    ...(error ? [`Stopped: ${error}`] : []),
  ].join("\n");
}
