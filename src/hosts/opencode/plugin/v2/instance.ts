import { resolve } from "node:path";
import type { Notice } from "../../../../plugin-kit/link.js";
import type { HostEdit, PermissionRequest } from "../../extension.js";
import { parseModel } from "../../model-name.js";
import type { Model } from "../../protocol.js";
import type { Fields } from "../content.js";
import { Instance, type SessionJob } from "../instance.js";
import { actionOf, modelOf, refOf, ruleOf, textOf } from "./messages.js";
import { Thread2 } from "./thread.js";
import type { Command, Host, ModelInfo, ToolContext } from "./types.js";

export class Instance2 extends Instance<Thread2> {
  constructor(
    readonly host: Host,
    readonly notices: Notice[] = [],
  ) {
    super("opencode-2", host.location.directory, (notice) => notices.push(notice));
  }

  async parentOf(sessionID: string): Promise<string | undefined> {
    return (await this.host.session.get({ sessionID })).parentID;
  }

  /** `undefined` for a model that the host does not know. */
  async modelInfo(model: Model | undefined): Promise<ModelInfo | undefined> {
    const { data } = await this.host.model.list();
    return data.find(({ id, providerID }) => id === model?.modelID && providerID === model.providerID);
  }

  /** Adds Cortex's tools, agents and slash commands to the host. */
  async contribute(): Promise<void> {
    const { host, manifest } = this;
    await host.tool.transform((tools) => {
      const own = { edit: tools.get("edit"), write: tools.get("write") };
      for (const { name, description } of manifest.tools) {
        const execute = async (args: Fields, call: ToolContext) => {
          const ask = (request: PermissionRequest) => this.assert(request, call);
          const edit = async ({ path, oldString, newString }: HostEdit): Promise<string> => {
            const done = oldString
              ? own.edit.execute({ path, oldString, newString }, call)
              : own.write.execute({ path, content: newString }, call);
            return textOf((await done).content);
          };
          const session = await this.thread(call.sessionID).where();
          const { output, metadata } = await this.runTool(session, name, args, { ask, edit, signal: call.signal });
          return { content: output, metadata };
        };
        tools.remove(name);
        tools.add({ name, description, input: manifest.schemas[name], options: { codemode: false }, execute });
      }
    });

    await host.agent.transform((agents) => {
      for (const [name, definition] of Object.entries(manifest.agents)) {
        const { mode, description, prompt, permission = {} } = definition;
        const model = parseModel(definition.model ?? "");
        const rules = Object.entries(permission).map(([action, effect]) => ruleOf(action, "*", effect));
        agents.update(name, (agent) => {
          // Without the variant: the host refuses one that the model lacks, and the hooks apply the effort anyway.
          Object.assign(agent, { mode, description, system: prompt, hidden: false }, model && { model: refOf(model) });
          agent.permissions.push(...rules);
        });
      }
    });

    await host.command.transform((commands) => {
      for (const [name, { description, template }] of Object.entries(manifest.commands)) {
        const execute = async ({ sessionID, prompt, delivery }: Command): Promise<void> => {
          const text = template.replace("$ARGUMENTS", () => prompt.text).trim();
          await host.session.prompt({ ...prompt, sessionID, delivery, text });
        };
        commands.add({ name, description, execute });
      }
    });
  }

  protected newThread(id: string): Thread2 {
    return new Thread2(id, this);
  }

  protected async perform(job: SessionJob): Promise<unknown> {
    const { session, agent: agents } = this.host;
    const agentNamed = async (name?: string) => (await agents.list()).data.find(({ id }) => id === name);
    if (job.op === "create") {
      const { parent: parentID, title, agent, permission = [] } = job;
      if (agent && !(await agentNamed(agent))) throw new Error(`Unknown agent type: ${agent}`);
      const rules = (await session.get({ sessionID: parentID })).permissions ?? [];
      const inherited = rules.filter((rule) => rule.effect === "deny" || rule.action === "external_directory");
      const own = permission.map((rule) => ruleOf(rule.permission, rule.pattern, rule.action));
      return (await session.create({ parentID, title, agent, permissions: [...inherited, ...own] })).id;
    }
    const thread = this.thread(job.session);
    if (job.op === "abort") return void (await thread.api("interrupt"));
    if (job.op === "wake") return thread.busy ? undefined : thread.stopped(false);
    if (job.op === "prompt") {
      const { text, agent } = job;
      thread.busy = true;
      const model = modelOf((await agentNamed(agent))?.model) ?? job.inherit;
      if (agent) await thread.api("switchAgent", { agent });
      if (model) await thread.api("switchModel", { model: refOf(model) });
      await thread.api("prompt", { text, resume: true });
      await thread.api("wait");
    }
    return { busy: thread.busy, messages: await thread.transcript() };
  }

  private assert({ permission, patterns, always, metadata }: PermissionRequest, call: ToolContext): Promise<unknown> {
    const { sessionID, agent, messageID, id } = call;
    // Rules name a file outside the project by its absolute path.
    const resources = patterns.map((path) => (path.startsWith("../") ? resolve(this.directory, path) : path));
    const request = { action: actionOf(permission), resources, save: always, metadata };
    return this.host.permission.assert({ ...request, sessionID, agent, source: { type: "tool", messageID, id } });
  }
}
