import { Link, type Notice } from "../../../plugin-kit/link.js";
import { recentEntry } from "../../../plugin-kit/recent.js";
import { codeOf, messageOf } from "../../../system/errors.js";
import type { HostEdit, PermissionRequest, ToolResult } from "../extension.js";
import type { Job, Manifest, Payload, Reply, Where } from "../protocol.js";
import type { Thread } from "./thread.js";

/** The command line that runs Cortex. Setup puts the real paths here. */
function executable(): string | string[] {
  return "cortex";
}

/** A running call of one of Cortex's own tools. `ask` applies the user's permission rules, and rejects on a refusal. */
interface OwnCall {
  ask(request: PermissionRequest): Promise<unknown>;
  /** Only in a call of `edit`. */
  edit?(edit: HostEdit): Promise<string>;
  signal: AbortSignal;
  refusal?: unknown;
}

export type SessionJob = Exclude<Job, { call: string }>;
type ProjectSettings = { scope_id: string; guards: { on_failure: string }; capture: Record<string, boolean> };

const unlessKnown = (error: unknown) => (codeOf(error) === "conflict" ? undefined : Promise.reject(error));

/** The plugin as OpenCode has loaded it for one project folder: the part that both versions of OpenCode share. */
export abstract class Instance<T extends Thread = Thread> {
  readonly link: Link<Payload, Reply>;
  readonly threads = new Map<string, T>();
  /** What Cortex adds to the host here. It stays empty when the runtime cannot be had while loading. */
  manifest: Manifest = { agents: {}, commands: {}, tools: [], schemas: {} };
  private readonly descriptions = new Map<string, string>();
  private readonly channel = crypto.randomUUID();
  private readonly calls = new Map<string, OwnCall>();
  private working?: Promise<void>;

  constructor(
    host: string,
    readonly directory: string,
    show: (notice: Notice) => void,
  ) {
    this.link = new Link(host, [executable()].flat(), show);
  }

  abstract parentOf(id: string): Promise<string | undefined>;
  protected abstract newThread(id: string): T;
  /** Does what one of the runtime's tools asks of OpenCode's sessions. */
  protected abstract perform(job: SessionJob): Promise<unknown>;

  async load(): Promise<this> {
    this.manifest = (await this.link.load({ event: "Manifest", cwd: this.directory }))?.manifest ?? this.manifest;
    this.link.failClosed = this.manifest.failClosed;
    return this;
  }

  thread(id: string): T {
    return recentEntry(this.threads, id, () => this.newThread(id));
  }

  /** Stores a prompt or a sub-agent's result in the background, if the project's settings allow it. */
  keep(thread: Thread, kind: "prompts" | "replies", path: string, fields: object, ifLost?: () => void): void {
    const { link, directory } = this;
    const store = async (): Promise<void> => {
      if (!(await link.isUp())) return ifLost?.();
      const settings = await link.post<ProjectSettings>("/api/project", {
        directory,
        scope_id: process.env.CORTEX_SCOPE_ID,
      });
      const project = settings.scope_id;
      link.failClosed = settings.guards.on_failure === "block";
      if (!thread.registered)
        await link.post("/api/sessions", { id: thread.id, project, directory }).catch(unlessKnown);
      thread.registered = true;
      if (settings.capture[kind]) await link.post(path, { ...fields, project, session_id: thread.id });
    };
    link.later(
      store().catch((error) => {
        // The session may have been purged, so the next text registers it again.
        thread.registered = false;
        ifLost?.();
        throw error;
      }),
    );
  }

  async deleted(thread: T): Promise<void> {
    if (thread.root === thread.id) {
      await this.link.flush();
      // It is no fault if the session was never registered, or has ended already.
      await this.link.post(`/api/sessions/${encodeURIComponent(thread.id)}/end`, {}).catch(() => undefined);
    }
    await thread.end("deleted");
    this.threads.delete(thread.id);
  }

  async close(): Promise<void> {
    for (const thread of [...this.threads.values()]) this.link.later(thread.end("exit"));
    await this.link.flush();
  }

  /** Gives a tool's description as the hooks want it. They are asked once, since providers cache the answer. */
  async describe(thread: T, name: string, description: string): Promise<string> {
    const key = name + description;
    if (!this.descriptions.has(key) && !this.manifest.tools.some((tool) => tool.name === name)) {
      const reply = await thread.send({ event: "ToolDefinition", name, description });
      if (reply) this.descriptions.set(key, reply.output ?? description);
    }
    return this.descriptions.get(key) ?? description;
  }

  /** Runs one of Cortex's own tools in the runtime, and meanwhile does what it asks of the host. */
  async runTool(session: Where, name: string, args: Record<string, unknown>, call: OwnCall): Promise<ToolResult> {
    const { link, channel } = this;
    const id = crypto.randomUUID();
    this.calls.set(id, call);
    try {
      await link.require({ event: "Ping" });
      this.working ??= this.takeJobs().finally(() => (this.working = undefined));
      const reply = await link.require({ event: "Tool", session, channel, tool: { id, name, args } }, call.signal);
      if (!reply.result) throw new Error(reply.block);
      return reply.result;
    } catch (error) {
      // The host recognises its own refusal of a permission, and ends the turn on it.
      throw call.refusal ?? error;
    } finally {
      this.calls.delete(id);
    }
  }

  /** Polls for jobs until the runtime says that it has no more use for this channel. */
  private async takeJobs(): Promise<void> {
    const { link, channel } = this;
    for (;;) {
      const jobs = (await link.send({ event: "Jobs", channel }))?.jobs;
      if (!jobs) return;
      for (const job of jobs) {
        void ("call" in job ? this.withinCall(job) : this.perform(job))
          .then(
            (result) => ({ result }),
            (error) => ({ error: messageOf(error) }),
          )
          .then((outcome) => link.send({ event: "JobDone", channel, id: job.id, ...outcome }));
      }
    }
  }

  private async withinCall(job: Extract<Job, { call: string }>): Promise<unknown> {
    const call = this.calls.get(job.call);
    if (!call) throw new Error("the tool call that asks for this has ended");
    try {
      return job.op === "ask" ? void (await call.ask(job.request)) : await call.edit?.(job.edit);
    } catch (error) {
      call.refusal = error;
      throw error;
    }
  }
}
