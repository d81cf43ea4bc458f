import type { Config } from "@opencode-ai/sdk/v2/types";
import type { Fields } from "../content.js";
import { Instance, type SessionJob } from "../instance.js";
import type { ToolCall } from "../thread.js";
import { isHeadless, toastStack } from "../workarounds.js";
import { transcribe } from "./messages.js";
import { Thread1 } from "./thread.js";
import type { Client, SessionCalls } from "./types.js";

export class Instance1 extends Instance<Thread1> {
  config: Config = {};

  constructor(
    readonly client: Client,
    directory: string,
  ) {
    const toastFor = toastStack();
    super("opencode", directory, (notice) => {
      if (isHeadless()) process.stderr.write(`${notice.message}\n`);
      else client.tui.showToast({ body: toastFor(notice) }).catch(() => undefined);
    });
  }

  async api<M extends keyof SessionCalls>(method: M, id?: string, body?: object): Promise<SessionCalls[M]> {
    const { data, error } = await this.client.session[method]({ path: { id }, body });
    if (error) throw new Error(error.data?.message ?? error.message ?? JSON.stringify(error));
    return data;
  }

  async parentOf(id: string): Promise<string | undefined> {
    return (await this.api("get", id).catch(() => undefined))?.parentID;
  }

  toolCall(id: string, name: string, args: Fields | undefined): ToolCall {
    return { tool: { id, name, args: args ?? {} }, servers: Object.keys(this.config.mcp ?? {}) };
  }

  protected newThread(id: string): Thread1 {
    return new Thread1(id, this);
  }

  protected async perform(job: SessionJob): Promise<unknown> {
    if (job.op === "create") {
      const { parent: parentID, title, agent, permission = [] } = job;
      if (agent && !(await this.client.app.agents()).data.some(({ name }) => name === agent))
        throw new Error(`Unknown agent type: ${agent}`);
      const rules = (await this.api("get", parentID)).permission ?? [];
      const inherited = rules.filter((rule) => rule.action === "deny" || rule.permission === "external_directory");
      return (await this.api("create", undefined, { parentID, title, permission: [...inherited, ...permission] })).id;
    }
    if (job.op === "abort") return this.api("abort", job.session);
    const thread = this.thread(job.session);
    if (job.op === "wake") {
      while (thread.pending && !thread.busy) await thread.latestHandling;
      return thread.busy ? undefined : thread.handle(() => thread.stopped());
    }
    if (job.op === "prompt") {
      const { text, agent = thread.agent } = job;
      const model = this.config.agent?.[agent ?? ""]?.model ? undefined : job.inherit;
      const prompted = thread.api("prompt", { parts: [{ type: "text", text }], agent, model });
      thread.handle(() => prompted.catch(() => undefined));
      await prompted;
      await thread.stoppedForGood();
    }
    const messages = (await thread.api("messages")).map(transcribe);
    return { busy: thread.busy || thread.pending > 0, messages };
  }
}
