import type { CapturePolicy } from "../config/capture.js";
import type { Config } from "../config/schema.js";
import { logActivity } from "../memory/activity.js";
import { withRevisions, withTexts } from "../memory/given.js";
import { loadTraces, saveTraces } from "../memory/hook-data.js";
import type { Ledger } from "../memory/ledger.js";
import type { Given, GivenText } from "../model/activity.js";
import type { Log } from "../system/log.js";
import { clipBytes } from "../text/clip.js";
import { isSecretField, MASK, redact, redactingWith } from "../text/redact.js";
import type { MaskedValues } from "../text/secrets/masked-values.js";
import { showsFileText } from "./actions/command.js";
import { activityOf, givenBy } from "./activity.js";
import { commandsOf } from "./call-files.js";
import type { Effect, EffectName } from "./effects.js";
import type { HookEvent } from "./events.js";
import type { Step } from "./run.js";

const MAX_TEXT_BYTES = 2048;
const MAX_EVENT_BYTES = 16 * 1024;
/** A person judges a block by its whole command and reason. An event holds the command twice. */
const BLOCKED = { textBytes: 16 * 1024, eventBytes: 64 * 1024 };
const MAX_LIST_ITEMS = 50;
const MAX_DEPTH = 8;
/** Traces wait for a pause of this length between events, but not for long once there are this many. */
const QUIET_MS = 100;
const MAX_WAITING = 100;
/** Fields of an event whose values come from the host or from a fixed list, and quote nobody. */
const NAMES = new Set("id kind name tool server op status source reason trigger effort role type".split(" "));

/** What one hook did: effects by type and size, never by their text. */
export interface TracedStep {
  hook: string;
  ms: number;
  effects: EffectName[];
  /** Effects that the host could not apply. */
  dropped: EffectName[];
  /** Bytes for the model to read. */
  bytes: number;
  /** Why it blocked, or how it failed. */
  note?: string;
}

export interface Trace {
  time: string;
  scope_id: string;
  /** Redacted, with long texts cut. */
  event: HookEvent;
  steps: TracedStep[];
  /** What reached the host, after the arbiter and the budget. */
  applied: EffectName[];
  /** What the model was given. The text is not stored: `readTraces` looks it up. */
  given?: (Given & Partial<GivenText>)[];
}

/** One event's way through the pipeline. */
export interface Run {
  time: string;
  scopeId: string | undefined;
  keeps: CapturePolicy;
  config: Config;
  event: HookEvent;
  /** What the session has had masked. */
  masked?: MaskedValues;
  steps: Step[];
  effects: Effect[];
  /** The texts that were delivered, before they were joined into one effect. */
  injected: Effect<"inject">[];
}

function safeText(text: string, maxBytes: number): string {
  // Redacting a long text is slow, so it is cut first. The last word goes too: half a secret would not be recognised.
  const start =
    text.length > 16 * MAX_TEXT_BYTES ? text.slice(0, 16 * MAX_TEXT_BYTES).replace(/\S{1,2048}$/, "") : text;
  return clipBytes(redact(start), maxBytes);
}

function safeCopy(value: unknown, maxBytes: number, depth = 0): unknown {
  if (typeof value === "string") return safeText(value, maxBytes);
  if (typeof value !== "object" || value === null) return value;
  if (depth >= MAX_DEPTH) return undefined;
  if (Array.isArray(value)) return value.slice(0, MAX_LIST_ITEMS).map((item) => safeCopy(item, maxBytes, depth + 1));
  const entries = Object.entries(value).slice(0, MAX_LIST_ITEMS);
  return Object.fromEntries(
    entries.map(([key, item]) => [
      key.slice(0, 100),
      key === "base64" || isSecretField(key, item) ? MASK : safeCopy(item, maxBytes, depth + 1),
    ]),
  );
}

/** The event with an empty string in place of each text that the capture policy does not let us keep. */
function allowedOf(event: HookEvent, { prompts, replies, actions }: CapturePolicy): HookEvent {
  if (event.type === "Message") return prompts ? event : { ...event, text: "" };
  if (event.type === "Stop") return replies ? event : { ...event, reply: "" };
  // A task's output is a sub-agent's reply.
  if (actions && !replies && event.type === "PostToolUse" && event.call.kind === "task")
    return { ...event, output: "" };
  if (actions) return event;
  const { type, session, ...payload } = event;
  const blanked = JSON.stringify(payload, (key, value) => {
    if (key === "args") return {};
    return typeof value === "string" && !NAMES.has(key) ? "" : value;
  });
  return { ...JSON.parse(blanked), type, session };
}

/** A trace says that a file was read, never what it holds. Any tool may be a reader, and an edit's result quotes the file. */
function withoutFileText(event: HookEvent): HookEvent {
  if (event.type !== "PostToolUse") return event;
  const { call, failed, session } = event;
  if (call.kind === "shell") return showsFileText(commandsOf(call, session)) ? { ...event, output: "" } : event;
  if (failed || ["task", "question", "todo"].includes(call.kind)) return event;
  if (call.kind !== "change") return { ...event, output: "" };
  return {
    ...event,
    output: "",
    call: { ...call, changes: call.changes.map(({ applied: _lines, ...change }) => change) },
  };
}

function safeEvent(event: HookEvent, keeps: CapturePolicy, blocked: boolean): HookEvent {
  const { type, session, ...payload } = allowedOf(withoutFileText(event), keeps);
  const frame = { type, session: safeCopy(session, MAX_TEXT_BYTES) };
  for (const maxBytes of [...(blocked ? [BLOCKED.textBytes] : []), MAX_TEXT_BYTES, 200]) {
    const copy = { ...frame, ...(safeCopy(payload, maxBytes) as object) };
    if (Buffer.byteLength(JSON.stringify(copy)) <= (blocked ? BLOCKED.eventBytes : MAX_EVENT_BYTES))
      return copy as HookEvent;
  }
  return frame as HookEvent;
}

function textOf(effect: Effect): string {
  if (effect.type === "inject") return effect.text;
  if (effect.type === "block") return effect.reason;
  if (effect.type === "continue") return effect.prompt;
  return effect.type === "replaceOutput" ? effect.output : "";
}

function tracedStep({ hook, ms, effects, dropped, error }: Step, keeps: CapturePolicy): TracedStep {
  // The reason for a block may quote the call.
  const note = error ?? (keeps.actions && effects.find((effect) => effect.type === "block")?.reason);
  return {
    hook,
    ms: Math.round(ms * 100) / 100,
    effects: effects.filter((effect) => effect.type !== "inject" || effect.text !== "").map(({ type }) => type),
    dropped: dropped.map(({ type }) => type),
    bytes: Buffer.byteLength(effects.map(textOf).join("")),
    ...(note && { note: safeText(note, error ? 300 : BLOCKED.textBytes) }),
  };
}

export function toTrace(run: Run, given = givenBy(run.injected)): Trace {
  const { time, scopeId = "", keeps, event, steps, effects } = run;
  return {
    time,
    scope_id: scopeId,
    event: redactingWith(run.masked, () =>
      safeEvent(
        event,
        keeps,
        effects.some(({ type }) => type === "block"),
      ),
    ),
    steps: redactingWith(run.masked, () => steps.map((step) => tracedStep(step, keeps))),
    applied: effects.map(({ type }) => type),
    ...(given.length > 0 && { given }),
  };
}

/** The newest `limit` traces of a session, oldest first. */
export async function readTraces(ledger: Ledger, sessionId: string, limit: number): Promise<Trace[]> {
  const traces: Trace[] = (await loadTraces(ledger, sessionId, limit)).map((json) => JSON.parse(json));
  for (const trace of traces) trace.given &&= await withTexts(ledger, trace.given);
  return traces;
}

/** Stores traces and the activity log in batches, well after the replies have gone. */
export class TraceRecorder {
  private waiting: Run[] = [];
  private timer?: NodeJS.Timeout;
  private stored = Promise.resolve();

  constructor(
    private readonly ledger: Ledger,
    private readonly log: Log,
  ) {}

  record(run: Run): void {
    if (!run.keeps.work) return;
    if (this.waiting.push(run) < MAX_WAITING) this.timer?.refresh();
    this.timer ??= setTimeout(() => void this.flush(), QUIET_MS);
  }

  /** Resolves once every event so far is stored, also those of a batch that is already being written. */
  flush(): Promise<void> {
    this.stored = this.stored.then(() => this.store());
    return this.stored;
  }

  private async store(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const runs = this.waiting;
    this.waiting = [];
    if (runs.length === 0) return;
    try {
      const traces = [];
      const activity = [];
      for (const run of runs) {
        const { event, scopeId, time, config } = run;
        const items = givenBy(run.injected);
        const given = items.length > 0 ? await withRevisions(this.ledger, items, time) : [];
        activity.push(...activityOf(run, given));
        if (config.traces.max_events === 0) continue;
        const trace = JSON.stringify(toTrace(run, given));
        traces.push({ session_id: event.session.id, scope_id: scopeId as string, created_at: time, trace });
      }
      if (activity.length > 0) await logActivity(this.ledger, activity);
      const keep = Math.max(...runs.map(({ config }) => config.traces.max_events));
      if (traces.length > 0) await saveTraces(this.ledger, traces, keep);
    } catch (error) {
      this.log.failure("hook traces", error);
    }
  }
}
