import type { Event, SessionStatus } from "@opencode-ai/sdk/v2/types";
import type { Model, Payload, Reply } from "../../protocol.js";
import { tokensOf } from "../content.js";
import { Thread } from "../thread.js";
import { announceIdle, hideIdle, isHeadless } from "../workarounds.js";
import type { Instance1 } from "./instance.js";
import type { Failure, SessionCalls } from "./types.js";

type Retry = Payload<"ModelError">["retry"];

/** Follows a session's turns. OpenCode 1 has no hook for the end of one, so stops and failures are read from its events. */
export class Thread1 extends Thread {
  /** The agent's model was asked since the session was last idle. A compaction or a shell command does not ask it. */
  asked = false;
  /** The latest assistant message, and the text of its parts. */
  last?: { id: string; finish?: string; texts: Map<string, string> };
  /** The model of the user's last prompt. OpenCode remembers the model that a prompt names, so Cortex's name this one. */
  chosen?: Model;
  variant?: string;
  error?: Failure;
  /** The turn went on after a failed request. */
  recovered = false;
  /** The latest stop was a regular one. */
  finished = false;
  /** The hooks are being asked about a failed request; a reply means that they have taken over. */
  deciding?: Promise<Reply | undefined>;
  /** The parent's `task` call is waiting for the turns that hooks added. */
  awaited = false;
  /** Calls that passed the guards and have not been reported as done. */
  readonly running = new Set<string>();
  /** How many stops are being handled, each with any turn that follows from it, and the latest of them. */
  pending = 0;
  latestHandling?: Promise<void>;
  idleHidden = false;
  /** The plugin itself is interrupting the turn, to go on with it. */
  private interrupting = false;
  private compactionQueued?: () => void;

  constructor(
    id: string,
    readonly instance: Instance1,
  ) {
    super(id);
  }

  api<M extends keyof SessionCalls>(method: M, body?: object): Promise<SessionCalls[M]> {
    return this.instance.api(method, this.id, body);
  }

  lastReply(): string {
    return [...(this.last?.texts.values() ?? [])].join("\n\n");
  }

  busyBelow(): Thread1[] {
    const others = [...this.instance.threads.values()].filter((other) => other !== this);
    return others.filter(({ root, parent, busy, pending }) => [root, parent].includes(this.id) && (busy || pending));
  }

  /** Waits until the thread has stopped for good, through any turns that hooks add. */
  async stoppedForGood(): Promise<void> {
    for (let seen: unknown; seen !== this.latestHandling; await seen) seen = this.latestHandling;
  }

  /** Counts the thread as not yet stopped until `work` is over. */
  handle(work: () => Promise<unknown>): void {
    this.pending++;
    this.latestHandling = work()
      .catch(this.instance.link.report)
      .then(() => {
        this.pending--;
        const root = this.instance.thread(this.root ?? this.id);
        if (root.idleHidden) setTimeout(() => void announceIdle(root));
      });
  }

  /** In mid-turn: the loop takes up a queued compaction at its next step, and goes on after it. */
  async compactSoon(): Promise<void> {
    const queued = new Promise<void>((done) => (this.compactionQueued = done));
    await Promise.race([queued, this.api("summarize", { ...this.model, auto: true }).catch(this.instance.link.report)]);
  }

  async stopped(error?: Failure): Promise<void> {
    if (error && error.name !== "MessageAbortedError") return this.failed(error);
    // A loop that ends on a tool call was ended by the user, who refused a permission or a question.
    const aborted = Boolean(error) || !this.last?.finish || this.last.finish === "tool-calls";
    this.finished = !aborted;
    // The host has let go of a sub-agent that hooks continued, and would leave it running.
    for (const child of aborted ? this.busyBelow() : [])
      if (child.awaited) this.instance.link.later(child.api("abort"));
    const { subagent } = await this.where();
    const stop = {
      reply: this.lastReply(),
      aborted,
      continued: this.continued,
      backgroundTasks: this.busyBelow().length,
    };
    const reply = await this.send({ event: "Stop", ...stop });
    if (reply) await this.goOn(reply);
    if (subagent && !reply?.prompt) await this.end("done");
  }

  observe({ type, properties }: Event): void {
    const { link, config } = this.instance;
    if (type === "session.status") this.statusChanged(properties.status);
    else if (type === "session.deleted") link.later(this.instance.deleted(this));
    else if (type === "session.compacted") this.carried = this.compacted();
    else if (type === "session.error") {
      const error = properties.error as Failure | undefined;
      if (error?.name === "ContextOverflowError" && config.compaction?.auto !== false)
        this.handle(() => this.failed(error));
      else this.error = error;
    } else if (type === "message.updated") {
      const { info } = properties;
      if (info.role !== "assistant" || info.summary) return;
      if (!this.last || info.id > this.last.id) this.last = { id: info.id, texts: new Map() };
      if (info.id !== this.last.id) return;
      this.last.finish = info.finish;
      this.usage.tokens = tokensOf(info.tokens) ?? this.usage.tokens;
    } else if (type === "message.part.updated") {
      const { part } = properties;
      if (part.type === "compaction") this.compactionQueued?.();
      if (part.type === "text" && part.messageID === this.last?.id) this.last.texts.set(part.id, part.text);
    } else if (type === "permission.asked" && !isHeadless()) {
      const message = `${properties.permission}: ${properties.patterns.join(", ")}`;
      link.later(this.send({ event: "Attention", reason: "permission", message }));
    } else if (type === "question.asked" && !isHeadless()) {
      link.later(
        this.send({ event: "Attention", reason: "question", message: properties.questions[0]?.question ?? "" }),
      );
    }
  }

  private statusChanged(status: SessionStatus): void {
    if (status.type === "retry") {
      const retry = { attempt: status.attempt, delayMs: status.next - Date.now() };
      if (this.asked) this.handle(() => this.failed({ data: { message: status.message } }, retry));
    } else if (status.type === "busy") {
      if (!this.busy) this.error = undefined;
      this.busy = true;
      this.finished = false;
    } else {
      const { asked } = this;
      const error = this.busy ? this.error : undefined;
      this.busy = this.asked = false;
      this.error = undefined;
      if ((asked || error) && !this.interrupting) this.handle(() => this.stopped(error));
      hideIdle(this, status);
    }
  }

  private async goOn(reply: Reply): Promise<void> {
    if (reply.compact) await this.api("summarize", { ...this.model, auto: false });
    if (!reply.prompt || this.busy) return;
    const parts = [{ type: "text", text: reply.prompt, synthetic: true }];
    this.model = reply.model ?? this.model;
    await this.api("prompt", { parts, agent: this.agent, model: this.chosen, variant: this.variant });
  }

  /** Asks the hooks about a failed request. Where they take over, it ends the host's own attempts and returns their reply. */
  private async decide({ name, data = {} }: Failure, retry: Retry): Promise<Reply | undefined> {
    const hostCompacts = name === "ContextOverflowError" && this.busy;
    const error = { name, message: data.message, status: data.statusCode, headers: data.responseHeaders };
    const reply = await this.send({ event: "ModelError", error, retry, retrying: Boolean(retry ?? hostCompacts) });
    this.recovered ||= Boolean(reply?.prompt ?? hostCompacts);
    if (!reply?.prompt && !reply?.block) return undefined;
    this.interrupting = true;
    await this.api("abort").finally(() => (this.interrupting = false));
    return reply;
  }

  private async failed(error: Failure, retry?: Retry): Promise<void> {
    this.deciding = this.decide(error, retry).finally(() => (this.deciding = undefined));
    const reply = await this.deciding;
    if (reply?.prompt && !reply.block) return this.goOn(reply);
    if (reply?.block) this.instance.link.show({ level: "error", message: reply.block });
    if (reply?.block && isHeadless()) process.exitCode = 1;
    if (this.parent && !this.busy) await this.end("failed");
  }
}
