// What the LangGraph and LangChain adapters share: whose scope a run has, and recall and capture that fail open.
import type { BaseMessage } from "@langchain/core/messages";
import { resolvePaths } from "../../config/paths.js";
import { recentEntry } from "../../plugin-kit/recent.js";
import { sha256 } from "../../scope/id.js";
import { messageOf } from "../../system/errors.js";
import { fileLog } from "../../system/log.js";
import { clipMiddleUnredacted } from "../../text/clip.js";
import { stripInjected } from "../../text/frame.js";
import { CortexClient, checkedTimeout } from "../client.js";
import type { EndpointOptions } from "../endpoint.js";
import { givenScope, projectScope } from "../scope.js";
import type { NewSource } from "../types.js";
import { promptOf } from "./prompts.js";

/** The parts of a run's config that matter here. */
export interface Run {
  context?: unknown;
  configurable?: Record<string, unknown>;
  metadata?: Record<string, unknown>;
  signal?: AbortSignal;
}

// biome-ignore lint/suspicious/noExplicitAny: the application's own context, which its callback may annotate
export type ScopeCallback = (context: any, run: Run) => string | undefined | Promise<string | undefined>;

export interface AdapterOptions extends EndpointOptions {
  /** In place of the options that make one. */
  client?: CortexClient;
  /** A string serves the runs that name no scope. A callback alone decides, and must return one. */
  scopeId?: string | ScopeCallback;
  /** The folder whose git remote is the last resort. Default: the working directory. */
  directory?: string;
  /** The deadline of a request. Default: 3 s for recall and capture, 30 s for what was asked for. */
  timeoutMs?: number;
}

export interface AutomaticOptions extends AdapterOptions {
  /** The budget of the recalled text. Default: the runtime's `recall.max_bytes`. */
  maxBytes?: number;
  /** Told once of each cause for which recall or capture was skipped. Default: `console.warn`. */
  warn?: (message: string) => void;
}

const DEADLINE_MS = 3000;
/** The size of a source. */
const MAX_CAPTURED_BYTES = 256 * 1024;
const SCOPE_FIELDS = ["scope_id", "scopeId"];

/** The causes that each `warn` has heard of, from whichever adapter. */
const reported = new WeakMap<object, Map<string, true>>();
const RECALL_LASTS_MS = 3_600_000;

/** A field that is there but empty is an error: it is how a request without a tenant looks. */
function scopeNamedBy({ context, configurable }: Run): string | undefined {
  for (const [place, fields] of Object.entries({ context, configurable })) {
    if (typeof fields !== "object" || fields === null) continue;
    const name = SCOPE_FIELDS.find((field) => field in fields);
    if (name) return givenScope(Reflect.get(fields, name), `the run's ${place}.${name}`);
  }
  return undefined;
}

function sourceOf(author: string, message: BaseMessage, session_id: string | undefined): NewSource[] {
  const content = clipMiddleUnredacted(stripInjected(message.text).trim().toWellFormed(), MAX_CAPTURED_BYTES);
  const source_id = `${author}:${sha256(`${session_id ?? ""}\n${content}`).slice(0, 24)}`;
  return content ? [{ source_id, content, author, session_id }] : [];
}

const threadOf = ({ configurable }: Run): string | undefined => configurable?.thread_id?.toString() || undefined;

/** Keeps no current scope: each call gets its run, so concurrent runs cannot mix. */
export class AgentMemory {
  readonly client: CortexClient;
  readonly #options: AutomaticOptions;
  readonly #deadlineMs: number;
  #defaultScope: string | undefined;
  readonly #recalled = new Map<string, { text?: Promise<string>; step?: unknown; usedAt: number }>();
  readonly #anonymous = new WeakMap<BaseMessage, string>();

  constructor(options: AutomaticOptions) {
    this.client = options.client ?? new CortexClient(options);
    this.#options = options;
    this.#deadlineMs = checkedTimeout(options.timeoutMs ?? DEADLINE_MS);
    if ("scopeId" in options && typeof options.scopeId !== "function") {
      this.#defaultScope = givenScope(options.scopeId, "the scopeId option");
    }
  }

  /** Throws `MissingScopeError`, also for recall and capture. */
  async scopeOf(run: Run): Promise<string> {
    const { scopeId, directory, env } = this.#options;
    if (typeof scopeId === "function") {
      return givenScope(await scopeId(run.context ?? {}, run), "what the scopeId callback returned");
    }
    const named = scopeNamedBy(run);
    if (named !== undefined) return named;
    this.#defaultScope ??= projectScope(directory, env);
    return this.#defaultScope;
  }

  /** The framed text for the latest user message, or "". It is asked for once a turn, even when that fails. */
  async recall(messages: readonly BaseMessage[], run: Run): Promise<string> {
    const scopeId = await this.scopeOf(run);
    const message = promptOf(scopeId, messages);
    if (!message?.text.trim()) return "";
    if (!message.id && !this.#anonymous.has(message)) this.#anonymous.set(message, crypto.randomUUID());
    const id = message.id || this.#anonymous.get(message);
    const turn = sha256(JSON.stringify([scopeId, threadOf(run), id, message.text]));
    const step = run.metadata?.langgraph_checkpoint_ns;
    const known = recentEntry(this.#recalled, turn, () => ({ usedAt: 0 }));
    if (Date.now() - known.usedAt > RECALL_LASTS_MS) known.text = undefined;
    known.usedAt = Date.now();
    // A message that is still unanswered at another step was sent again, in a new run.
    if (known.text && (known.step === step || message !== messages.at(-1))) return known.text;
    known.step = step;
    known.text = this.#fetch(scopeId, message.text);
    return known.text;
  }

  /** For a turn that goes on: `messages` ends in the model's answer, by which its prompt is found after a summary. */
  async follow(messages: readonly BaseMessage[], run: Run): Promise<void> {
    promptOf(await this.scopeOf(run), messages);
  }

  /** For a turn that is over: keeps the latest user message, and the reply if the turn ended in one. */
  async capture(messages: readonly BaseMessage[], run: Run): Promise<void> {
    const scopeId = await this.scopeOf(run);
    const [prompt, last] = [promptOf(scopeId, messages), messages.at(-1)];
    if (!last || !messages.some(({ type }) => type === "human")) return;
    const reply = last.type === "ai" ? sourceOf("assistant", last, threadOf(run)) : [];
    const sources = [...(prompt ? sourceOf("user", prompt, threadOf(run)) : []), ...reply];
    await this.client
      .addSources(scopeId, sources, { timeoutMs: this.#deadlineMs })
      .catch((error) => this.#report("capture", error));
  }

  async #fetch(scopeId: string, query: string): Promise<string> {
    try {
      const limits = { max_bytes: this.#options.maxBytes, timeoutMs: this.#deadlineMs };
      return (await this.client.context(scopeId, query, limits)).content ?? "";
    } catch (error) {
      this.#report("recall", error);
      return "";
    }
  }

  #report(step: string, error: unknown): void {
    const { warn = console.warn, env = process.env } = this.#options;
    const causes = reported.get(warn) ?? new Map<string, true>();
    if (causes.has(messageOf(error))) return;
    reported.set(warn, causes);
    recentEntry(causes, messageOf(error), (): true => true);
    if (this.client.local) fileLog(resolvePaths(env).log).failure(`agent ${step}`, error);
    warn(`Cortex: ${step} was skipped, because ${messageOf(error)}`);
  }
}
