import { isDeepStrictEqual } from "node:util";
import { isDisabled } from "../../../../config/run.js";
import { leaveOut } from "../../../../plugin-kit/disabled.js";
import { Blocked } from "../../../../plugin-kit/link.js";
import { type Fields, textsOf, windowOf } from "../content.js";
import {
  appendText,
  forgiveErrors,
  getsPatchTool,
  savePart,
  setSchema,
  startMcpServers,
  unreportedFailures,
} from "../workarounds.js";
import { AnchoredEdits } from "./anchored-edits.js";
import { Instance1 } from "./instance.js";
import { outline, readResult, repair, shownOf, writeResult } from "./messages.js";
import type { Thread1 } from "./thread.js";
import type { Client, Hooks, ToolContext } from "./types.js";

/** The host's own requests, which hooks have no say in. */
const UTILITY_AGENTS = ["title", "summary", "compaction"];

function change(target: Fields, changes: Fields = {}): void {
  for (const [name, value] of Object.entries(changes)) target[name] = value ?? undefined;
}

function hooksOf(instance: Instance1): Hooks {
  const { client, link, manifest } = instance;
  const anchored = manifest.tools.find(({ name }) => name === "edit");
  const edits = new AnchoredEdits();
  // Some hooks are not told which session they are for.
  let latest: Thread1 | undefined;
  let latestRoot: Thread1 | undefined;
  let summarising: Thread1 | undefined;

  return {
    async config(config) {
      instance.config = config;
      config.command = { ...manifest.commands, ...config.command };
      config.agent ??= {};
      for (const [name, agent] of Object.entries(manifest.agents))
        config.agent[name] = { ...agent, ...config.agent[name] };
    },

    async event({ event }) {
      const { sessionID, info } = (event.properties ?? {}) as { sessionID?: string; info?: { id: string } };
      const id = sessionID ?? info?.id ?? "";
      if (event.type === "session.created") {
        Object.assign(instance.thread(id), { fresh: true, parent: event.properties.info.parentID });
        startMcpServers(client);
      }
      const part = event.type === "message.part.updated" ? event.properties.part : undefined;
      if (part?.type === "tool" && part.state.status === "error") edits.abandon(part.callID);
      instance.threads.get(id)?.observe(event);
    },

    async dispose() {
      forgiveErrors(latestRoot);
      await instance.close();
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const thread = instance.thread(sessionID);
      const { providerID, modelID, variant } = message.model;
      const synthetic = parts.every((part) => part.type === "text" && part.synthetic);
      const model = { providerID, modelID };
      const sameTurn = synthetic && isDeepStrictEqual(model, thread.chosen);
      Object.assign(thread, { agent: message.agent, variant }, !sameTurn && { model, chosen: model });
      const text = textsOf(parts.filter((part) => part.type === "text" && (synthetic || !part.synthetic))).join("\n");
      const reply = await thread.prompt({ text, id: message.id, synthetic, variant }).catch((error) => {
        if (error instanceof Blocked) link.show({ level: "error", message: error.message });
        throw error;
      });
      latest = thread;
      if (thread.root === thread.id) latestRoot = thread;
      if (reply?.text) appendText({ info: message, parts }, reply.text);
      message.agent = thread.agent ?? message.agent;
      message.model = { ...(thread.model ?? model), variant };
    },

    async "chat.params"({ sessionID, agent, model }, request) {
      if (UTILITY_AGENTS.includes(agent)) return;
      const thread = instance.thread(sessionID);
      // A quick retry must not overtake the decision about the failure before it.
      if (await thread.deciding?.catch(() => undefined)) return;
      const { providerID, id: modelID, family, capabilities, limit, variants } = model;
      // An error that the loop went on after, such as a skill that would not load, did not end the turn.
      Object.assign(thread, { asked: true, error: undefined, agent, model: { providerID, modelID } });
      thread.patches = getsPatchTool(model.api.id);
      thread.usage.limit = windowOf(limit);
      const { temperature, topP, maxOutputTokens, options } = request;
      const reply = await thread.send({
        event: "Params",
        params: { temperature, topP, maxOutputTokens, effort: thread.variant ?? options.reasoningEffort },
        turnParams: thread.turnParams,
        variants,
        model: { family, capabilities, limit, effort: model.options?.reasoningEffort },
      });
      change(request, reply?.params);
      change(options, reply?.options);
    },

    async "tool.definition"({ toolID }, definition) {
      setSchema(definition, manifest.schemas[toolID]);
      if (toolID === anchored?.name) definition.description = anchored.description;
      if (latest) definition.description = await instance.describe(latest, toolID, definition.description);
    },

    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const thread = instance.thread(sessionID);
      const changed = await thread.guard(instance.toolCall(callID, tool, args));
      // OpenCode keeps its own reference to `args`, so a new object would be ignored.
      if (changed) Object.assign(args, changed);
      thread.running.add(callID);
      if (tool === anchored?.name && !("oldString" in args)) await edits.prepare(thread, callID, args);
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      if (!result) return;
      const thread = instance.thread(sessionID);
      thread.running.delete(callID);
      if (tool === anchored?.name) result.output = await edits.finish(callID, result.output ?? "");
      const { exit, sessionId: subagent, background } = result.metadata ?? {};
      const child = tool === "task" && !background ? instance.threads.get(subagent ?? "") : undefined;
      const answered = child?.last;
      if (child) {
        child.awaited = true;
        await child.stoppedForGood();
        child.awaited = false;
      }
      // The host took the sub-agent's first answer, and hooks may have had it go on since.
      const laterReply = child && child.last !== answered ? child.lastReply() : undefined;
      const read = readResult(result);
      const call = instance.toolCall(callID, tool, args);
      const reply = await thread.toolDone({ ...call, ...read, exitCode: exit ?? undefined, subagent, laterReply });
      if (reply) writeResult(result, shownOf(read.output, reply), reply.images);
      if (reply?.compact) await thread.compactSoon();
    },

    async "experimental.session.compacting"({ sessionID }, { context }) {
      const thread = instance.thread(sessionID);
      const text = await thread.compacting();
      if (text) context.push(text);
      summarising = thread;
    },

    async "experimental.chat.messages.transform"(_input, { messages }) {
      const thread = messages[0] ? instance.thread(messages[0].info.sessionID) : summarising;
      if (!thread) return;
      const forSummariser = thread.summarising;
      thread.summarising = false;
      if (forSummariser) return;

      for (const { part, state } of unreportedFailures(messages, thread.running)) {
        const call = instance.toolCall(part.callID, part.tool, state.input);
        const reply = await thread.send({ event: "PostToolUse", ...call, output: state.error, failed: true });
        const shown = shownOf(state.error, reply);
        if (shown === undefined) continue;
        state.error = shown;
        await savePart(client, part).catch(link.report);
      }

      const text = await thread.carried;
      const prompt = messages.findLast(({ info }) => info.role === "user");
      thread.carried = undefined;
      if (text && prompt) await savePart(client, appendText(prompt, text));
      repair(messages, (await thread.send({ event: "Transform", messages: messages.map(outline) }))?.repairs);
    },
  };
}

export async function server({ client, directory, worktree }: { client: Client; directory: string; worktree: string }) {
  if (isDisabled(process.env)) return { "chat.message": leaveOut };
  const instance = await new Instance1(client, directory).load();
  const added = instance.manifest.tools.filter(({ name }) => name !== "edit");
  const tools = added.map(({ name, description }) => {
    const execute = async (args: Fields, call: ToolContext) => {
      const session = { ...(await instance.thread(call.sessionID).where()), worktree };
      return instance.runTool(session, name, args, { ask: (request) => call.ask(request), signal: call.abort });
    };
    return [name, { description, args: {}, execute }];
  });
  const hooks = Object.entries(hooksOf(instance)).map(([name, hook]) => [name, instance.link.bestEffort(hook)]);
  return { tool: Object.fromEntries(tools), ...Object.fromEntries(hooks) };
}
