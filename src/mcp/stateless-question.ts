// A stateless client, such as Claude Code, cannot be sent a request. A question is the call's result, and the client
// repeats the call with the answer. The work waits here meanwhile, so that nothing is done twice.
import { randomUUID } from "node:crypto";
import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Elicit } from "../gateway/server-connection.js";
import { CortexError } from "../system/errors.js";

/** The user may take longer over a form than the SDK's default allows. */
export const ELICITATION_MS = 10 * 60 * 1000;
const KEY = "form";

type Answer = Awaited<ReturnType<Elicit>>;

/** One call, over all of its requests. */
export interface Exchange {
  /** The one that is open. There is none while the user has a question. */
  request?: ServerContext;
  signal: AbortSignal;
  elicit: Elicit;
}

type Work = (exchange: Exchange) => Promise<CallToolResult>;

/** By the state that the client was given with the question. Each is good for one answer. */
const waiting = new Map<string, WaitingCall>();

class WaitingCall implements Exchange {
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;
  private readonly questions: { params: Parameters<Elicit>[0]; answer(given: Answer): void }[] = [];
  request?: ServerContext;
  private readonly result: Promise<CallToolResult>;
  private onQuestion?: () => void;
  private expiry?: NodeJS.Timeout;

  readonly elicit: Elicit = (params) =>
    new Promise((answer) => {
      this.questions.push({ params, answer });
      this.onQuestion?.();
    });

  private readonly cancel = (): void => {
    for (const { answer } of this.questions.splice(0)) answer({ action: "cancel" });
    this.controller.abort();
  };

  constructor(work: Work) {
    this.result = work(this);
  }

  /** The result, or the next question. */
  async next(request: ServerContext): Promise<CallToolResult | InputRequiredResult> {
    this.request = request;
    const { signal } = request.mcpReq;
    const asked = new Promise<undefined>((resolve) => {
      this.onQuestion = () => resolve(undefined);
      if (this.questions.length > 0) resolve(undefined);
    });
    if (signal.aborted) this.cancel();
    signal.addEventListener("abort", this.cancel);
    const result = await Promise.race([this.result, asked]).finally(() =>
      signal.removeEventListener("abort", this.cancel),
    );
    this.request = undefined;
    const [question] = this.questions;
    if (result || !question) return this.result;

    const requestState = randomUUID();
    waiting.set(requestState, this);
    this.expiry = setTimeout(() => waiting.delete(requestState) && this.cancel(), ELICITATION_MS).unref();
    const { params } = question;
    return inputRequired({ requestState, inputRequests: { [KEY]: { method: "elicitation/create", params } } });
  }

  resume(request: ServerContext): Promise<CallToolResult | InputRequiredResult> {
    clearTimeout(this.expiry);
    const given = inputResponse(request.mcpReq.inputResponses, KEY);
    const answer = given.kind === "elicit" ? { action: given.action, content: given.content } : { action: "cancel" };
    this.questions.shift()?.answer(answer as Answer);
    return this.next(request);
  }
}

export function isStatelessWithForms({ mcpReq }: ServerContext): boolean {
  const envelope = mcpReq.envelope as Record<string, ClientCapabilities | undefined> | undefined;
  return Boolean(envelope?.[CLIENT_CAPABILITIES_META_KEY]?.elicitation);
}

/** Starts `work`, or goes on with the call whose question this request answers. */
export async function withQuestions(request: ServerContext, work: Work): Promise<CallToolResult | InputRequiredResult> {
  const state = request.mcpReq.requestState<string>();
  if (state === undefined) return new WaitingCall(work).next(request);
  const call = waiting.get(state);
  if (!call) throw new CortexError("timeout", "the answer came too late, and the call was cancelled");
  waiting.delete(state);
  return call.resume(request);
}
