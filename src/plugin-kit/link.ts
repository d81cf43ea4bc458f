import { resolvePaths } from "../config/paths.js";
import { codeOf, messageOf } from "../system/errors.js";
import { within } from "../system/time.js";
import { connect, Refusal } from "./connect.js";
import { Hang, NO_ANSWER, senderHeaders, UNCHECKED, whileAlive } from "./hook-call.js";
import { Launcher } from "./launcher.js";
import { textAt } from "./record.js";

/** How long the runtime may stay silent before it counts as gone. A user is waiting at a prompt. */
export const PATIENCE_MS = { load: 1000, prompt: 1200, again: 250, work: 5000 };
/** How long loading, or a tool that the model called, waits for a runtime that has just been started. */
const START_MS = 10_000;
const RESTART_EVERY_MS = 10_000;

export interface Notice {
  message: string;
  level?: "info" | "warning" | "error";
}

/** A hook's refusal of a prompt or a tool call: the only error that the host may see. */
export class Blocked extends Error {}

const ignore = (): undefined => undefined;

/**
 * The line from a plugin that runs inside its host to the runtime, which it starts when there is none.
 * An event resolves with `undefined` when the runtime fails, and the user is told once for each outage.
 */
export class Link<Payload extends object, Reply extends { notices?: Notice[]; block?: string }> {
  /** Whether `guards.on_failure` is `block`, once the runtime has said so. */
  failClosed?: boolean;
  /** Set while the runtime is out of reach. Nothing but a prompt waits for it then. */
  private outage?: { hung: boolean };
  private told = false;
  private startedAt = 0;
  private readonly background = new Set<Promise<unknown>>();
  private readonly launcher: Launcher;

  constructor(
    private readonly host: string,
    command: readonly string[],
    readonly show: (notice: Notice) => void,
  ) {
    this.launcher = new Launcher(command);
  }

  /** For the question that a plugin asks while it loads, the only moment at which it can add tools and agents. */
  load(payload: Payload): Promise<Reply | undefined> {
    return this.callOrStart(payload, PATIENCE_MS.load, START_MS).catch((error) => this.lost(error));
  }

  /** For an event that a prompt waits for: for `waitMs` at most, if the runtime is not well. */
  prompt(payload: Payload, waitMs = PATIENCE_MS.prompt): Promise<Reply | undefined> {
    const patience = this.outage?.hung ? PATIENCE_MS.again : waitMs;
    return this.callOrStart(payload, patience, waitMs).catch((error) => this.lost(error));
  }

  async send(payload: Payload): Promise<Reply | undefined> {
    return this.outage ? undefined : this.call(payload, PATIENCE_MS.work).catch((error) => this.lost(error));
  }

  /** Asks the guards about a tool call, and throws their refusal as `Blocked`. Approved rules need no runtime. */
  async guard(payload: Payload): Promise<Reply | undefined> {
    if (this.launcher.starting) await within(PATIENCE_MS.work, this.start(), NO_ANSWER).catch(ignore);
    const reply = await this.send(payload);
    if (reply?.block) throw new Blocked(reply.block);
    if (reply) return reply;
    if (this.outage && Date.now() - this.startedAt > RESTART_EVERY_MS) this.start().catch(ignore);
    const refusal = this.failsClosed() ? UNCHECKED : await this.launcher.ruleAgainst(this.host, payload);
    if (refusal) throw new Blocked(refusal);
    return undefined;
  }

  /** For work that the model asked for: it throws when the runtime fails. */
  require(payload: Payload, signal?: AbortSignal): Promise<Reply> {
    // A tool that lost its runtime midway may have done its work already.
    const mayRepeat = (error: unknown): boolean => codeOf(error) !== "ECONNRESET" && !signal?.aborted;
    return this.callOrStart(payload, PATIENCE_MS.work, START_MS, signal, mayRepeat).catch((error) => {
      if (signal?.aborted) throw new Error("cancelled");
      throw error instanceof Refusal ? error : new Error(`The Cortex runtime failed: ${messageOf(error)}`);
    });
  }

  /** Waits for a start that is under way, and says whether there is a runtime to `post` to. */
  async isUp(): Promise<boolean> {
    if (this.launcher.starting) await this.start().catch(ignore);
    return !this.outage;
  }

  /** Calls any route, and throws when that fails. */
  async post<T>(path: string, body: object, signal = AbortSignal.timeout(PATIENCE_MS.work)): Promise<T> {
    const runtime = await connect(resolvePaths(process.env), signal);
    signal.throwIfAborted();
    if (!runtime) throw new Error("it is not running");
    return runtime.call("POST", path, { body, headers: senderHeaders(process.env, process.pid), signal });
  }

  /** Lets `work` go on while the host does, and logs its failure. `flush` waits for it. */
  later(work: Promise<unknown>): void {
    const tracked = work.catch(this.report).finally(() => this.background.delete(tracked));
    this.background.add(tracked);
  }

  async flush(): Promise<void> {
    await within(this.outage?.hung ? 0 : PATIENCE_MS.work, Promise.all(this.background), NO_ANSWER).catch(ignore);
  }

  /** Wraps one of the host's hooks, in which any error but `Blocked` would fail the user's turn for nothing. */
  bestEffort<Args extends unknown[]>(hook: (...args: Args) => Promise<unknown>) {
    return async (...args: Args): Promise<void> => {
      await hook(...args).catch((error) => (error instanceof Blocked ? Promise.reject(error) : this.report(error)));
    };
  }

  /** Has the prompt or the reply of an event stored without the runtime. Storing one twice does no harm. */
  recover(payload: Payload): void {
    this.launcher.recover({ host: this.host, payload });
  }

  readonly report = (error: unknown): void => this.launcher.logFailure(this.host, error);

  private async call(payload: Payload, patience: number, cancel?: AbortSignal): Promise<Reply> {
    // The user's hook commands run with the host's environment, which the shared runtime does not have.
    const body = { ...payload, cortex_env: process.env };
    const post = (signal: AbortSignal) => this.post<Reply>(`/api/hooks/${this.host}`, body, signal);
    const reply = await whileAlive(resolvePaths(process.env), patience, post, cancel);
    this.outage = undefined;
    this.told = false;
    for (const notice of reply.notices ?? []) this.show(notice);
    return reply;
  }

  /** As `call`, but a dead runtime is started, given `startMs` to come up, and called again. */
  private async callOrStart(
    payload: Payload,
    patience: number,
    startMs: number,
    cancel?: AbortSignal,
    mayRepeat = (_error: unknown): boolean => true,
  ): Promise<Reply> {
    const deadline = Date.now() + startMs;
    try {
      return await this.call(payload, patience, cancel);
    } catch (error) {
      if (error instanceof Refusal || error instanceof Hang || !mayRepeat(error)) throw error;
      await within(deadline - Date.now() - PATIENCE_MS.again, this.start(), "it is still starting");
      return this.call(payload, Math.min(patience, Math.max(deadline - Date.now(), PATIENCE_MS.again)), cancel);
    }
  }

  private async start(): Promise<void> {
    this.startedAt = Date.now();
    await this.launcher.start();
    this.outage = undefined;
  }

  private lost(error: unknown): undefined {
    if (!(error instanceof Refusal)) this.outage = { hung: error instanceof Hang };
    if (this.told) return;
    this.told = true;
    const guards = this.failsClosed() ? "tool calls are refused" : "its guards are off";
    const message = `The Cortex runtime has failed (${messageOf(error)}), so ${guards} until it is back. See "cortex doctor".`;
    this.show({ level: "warning", message });
    this.report(`the runtime failed: ${messageOf(error)}`);
  }

  /** When no runtime has ever answered, the user's own settings are searched for the answer. */
  private failsClosed(): boolean {
    const variable = process.env.CORTEX_GUARDS_ON_FAILURE;
    if (variable) return variable === "block";
    if (this.failClosed !== undefined) return this.failClosed;
    const stringsAndComments = /("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\//g;
    const settings = textAt(resolvePaths(process.env).configFile).replace(stringsAndComments, "$1");
    return /"on_failure"\s*:\s*"block"/.test(settings);
  }
}
