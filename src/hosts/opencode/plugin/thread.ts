import { Blocked } from "../../../plugin-kit/link.js";
import { clipMiddleUnredacted } from "../../../text/clip.js";
import type { Model, Payload, Reply, Where } from "../protocol.js";
import type { Instance } from "./instance.js";

/** Even with every character escaped, this fits in a request. */
const MAX_PROMPT_BYTES = 2_000_000;

type WithoutSession<P> = P extends { session: Where } ? Omit<P, "session"> : never;
export type ToolCall = Pick<Payload<"PreToolUse">, "tool" | "servers">;

/** One of OpenCode's sessions: the user's own, or a sub-agent's. To Cortex, a session is the user's with all below it. */
export abstract class Thread {
  /** The id of the user's own session: `id`, except in a sub-agent. */
  root?: string;
  parent?: string;
  /** Created in this process, rather than resumed. */
  fresh = false;
  busy = false;
  summarising = false;
  agent?: string;
  model?: Model;
  readonly usage: { tokens?: number; limit?: number } = {};
  /** Model parameters that were set for the whole turn. */
  turnParams?: Reply["turnParams"];
  /** The model is given a patch tool and no `edit`. */
  patches = false;
  /** This turn was started by Cortex. */
  continued?: boolean;
  /** Text for the next request, which came at a moment when there was no message to put it in. */
  carried?: Promise<string | undefined>;
  abstract readonly instance: Instance;
  /** Cortex has a record of the session, to which its prompts can be added. */
  registered = false;
  /** `SessionStart` has been delivered. */
  private started = false;

  constructor(readonly id: string) {}

  async where(): Promise<Where> {
    const { id, instance } = this;
    if (!this.root) {
      this.parent ??= await instance.parentOf(id);
      this.root = this.parent ? (await instance.thread(this.parent).where()).id : id;
    }
    const { root, agent, model, usage, patches } = this;
    const own = instance.manifest.tools.map(({ name }) => name).filter((name) => !(patches && name === "edit"));
    return { id: root, subagent: root === id ? undefined : id, agent, model, usage, cwd: instance.directory, own };
  }

  async send(event: WithoutSession<Payload>): Promise<Reply | undefined> {
    const payload = { ...event, session: await this.where() };
    const reply = await this.instance.link.send(payload);
    if (!reply && event.event === "Stop" && !payload.session.subagent) this.instance.link.recover(payload);
    return reply;
  }

  /** Resolves with the arguments that hooks changed, and throws a guard's refusal. */
  async guard(call: ToolCall): Promise<Reply["args"]> {
    return (await this.instance.link.guard({ event: "PreToolUse", session: await this.where(), ...call }))?.args;
  }

  /** Runs the hooks for a prompt and keeps it. The reply's `text` is all that is to be added to the prompt. */
  async prompt(message: Omit<WithoutSession<Payload<"Message">>, "event">): Promise<Reply | undefined> {
    const { text, synthetic } = message;
    const session = await this.where();
    const start = this.started ? undefined : this.fresh ? "startup" : "resume";
    const payload = { event: "Message", session, start, ...message } as const;
    const reply = await this.instance.link.prompt(payload);
    if (reply) this.started = true;
    if (reply?.block) {
      this.carried = Promise.resolve(reply.text);
      throw new Blocked(reply.block);
    }
    if (!synthetic && !session.subagent && text.trim()) {
      const content = clipMiddleUnredacted(text, MAX_PROMPT_BYTES);
      const recover = (): void => this.instance.link.recover({ ...payload, text: content });
      if (!reply) recover();
      this.instance.keep(this, "prompts", "/api/prompts", { content }, reply && recover);
    }
    this.continued = synthetic;
    this.turnParams = { ...(synthetic && this.turnParams), ...reply?.turnParams };
    this.agent = reply?.agent ?? this.agent;
    this.model = reply?.model ?? this.model;
    return reply;
  }

  /** Reports a tool's result, and keeps a sub-agent's as a passive memory where the runtime asks for that. */
  async toolDone(result: Omit<WithoutSession<Payload<"PostToolUse">>, "event">): Promise<Reply | undefined> {
    const reply = await this.send({ event: "PostToolUse", ...result });
    const memory = { title: "Passive capture from task", type: "passive", scope: "project", content: reply?.keep };
    if (memory.content)
      this.instance.keep(this.instance.thread(this.root ?? this.id), "replies", "/api/observations", memory);
    return reply;
  }

  /** Resolves with the text that the summary's prompt should get. */
  async compacting(): Promise<string | undefined> {
    this.summarising = true;
    return (await this.send({ event: "PreCompact" }))?.text;
  }

  /** Resolves with the text that has to reach the model from now on. */
  async compacted(): Promise<string | undefined> {
    this.usage.tokens = undefined;
    return (await this.send({ event: "PostCompact" }))?.text;
  }

  async end(reason: string): Promise<void> {
    if (!this.started) return;
    this.started = this.fresh = false;
    await this.send({ event: "SessionEnd", reason });
  }
}
