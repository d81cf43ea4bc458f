import { isAtWork } from "../../features/delegation/background-tasks.js";
import { MAX_MEMORY_BYTES } from "../../model/fields.js";
import { type Effect, effectsOf } from "../../pipeline/effects.js";
import type { HookEvent, HostName, Session, ToolCall } from "../../pipeline/events.js";
import type { HostProfile } from "../../pipeline/host-profile.js";
import { validate } from "../../system/validate.js";
import { clipBytes } from "../../text/clip.js";
import { stripInjected } from "../../text/frame.js";
import { isWhollyHidden, redact } from "../../text/redact.js";
import type { HostAdapter, HostRequest, RunHooks } from "../host.js";
import { Channel } from "./channel.js";
import { manifestOf, ownTools, runTool } from "./extensions.js";
import { parseModel } from "./model-name.js";
import { openCode2Profile, openCodeProfile } from "./profile.js";
import { type Payload, payloadSchema, type Reply, type Where } from "./protocol.js";
import { changeRequest, effortOf, modelErrorOf, paramsOf } from "./request.js";
import { actionOf, argsOf, taskResultOf, todosOf, withTaskResult } from "./tools.js";

/** A shorter result of a sub-agent, such as "Done.", is not worth a memory. */
const MIN_PASSIVE_CHARS = 50;

function sessionOf(host: HostName, { model, worktree: _worktree, own, ...where }: Where): Session {
  const anchoredEdit = own?.includes("edit") ?? false;
  return { host, ...where, anchoredEdit, model: model && `${model.providerID}/${model.modelID}` };
}

/** The effects that mean the same at every event. */
function replyOf(effects: readonly Effect[]): Reply {
  const [switched] = effectsOf(effects, "switchModel");
  const texts = effectsOf(effects, "inject").map(({ text }) => text);
  return {
    notices: effectsOf(effects, "notify").map(({ message, level }) => ({ message, level })),
    block: effectsOf(effects, "block")[0]?.reason,
    text: texts.join("\n\n") || undefined,
    output: effectsOf(effects, "replaceOutput")[0]?.output,
    images: effectsOf(effects, "replaceOutput")[0]?.images,
    prompt: effectsOf(effects, "continue")[0]?.prompt,
    model: switched && parseModel(switched.model),
    agent: effectsOf(effects, "switchAgent")[0]?.agent,
    turnParams: effectsOf(effects, "setParams")[0]?.params,
    repairs: effectsOf(effects, "repairHistory")[0]?.repairs,
    compact: effectsOf(effects, "compact").length > 0 || undefined,
  };
}

function passiveMemoryOf(output: string): string | undefined {
  const text = redact(stripInjected(taskResultOf(output))).trim();
  return text.length > MIN_PASSIVE_CHARS && !isWhollyHidden(text) ? clipBytes(text, MAX_MEMORY_BYTES) : undefined;
}

async function afterTool(payload: Payload<"PostToolUse">, session: Session, call: ToolCall, run: RunHooks) {
  const { exitCode, images, subagent, laterReply } = payload;
  const failed = payload.failed ?? Boolean(exitCode);
  const output = laterReply === undefined ? payload.output : withTaskResult(payload.output, laterReply);
  const todos = call.kind === "todo" && !failed && todosOf(call.args);
  if (todos) await run({ type: "Todos", session, todos });

  const result = { output, failed, exitCode, subagent, images: images?.length ? images : undefined };
  const reply = replyOf(await run({ type: "PostToolUse", session, call, ...result }));
  const finishedTask = call.kind === "task" && !call.background && !failed;
  return {
    ...reply,
    output: reply.output ?? (output === payload.output ? undefined : output),
    keep: finishedTask ? passiveMemoryOf(output) : undefined,
  };
}

async function handle(host: HostName, payload: Payload, run: RunHooks, request: HostRequest): Promise<Reply> {
  const { cortex, signal } = request;
  if (payload.event === "Ping") return { alive: true };
  if (payload.event === "Manifest") return { manifest: manifestOf(cortex.projects.workspace(payload.cwd)) };
  if (payload.event === "AtWork") return { atWork: isAtWork(payload.conversation) };
  if (payload.event === "Jobs") return { jobs: await Channel.of(payload.channel).take(signal) };
  if (payload.event === "JobDone") {
    Channel.of(payload.channel).finish(payload.id, payload.result, payload.error);
    return {};
  }

  const session = sessionOf(host, payload.session);
  const callOf = ({ tool, servers }: Payload<"PreToolUse" | "PostToolUse">): ToolCall => {
    const tools = payload.session.own?.includes(tool.name) ? ownTools(cortex.projects.workspace(session.cwd)) : [];
    const action = tools.find(({ name }) => name === tool.name)?.action?.(tool.args, session.cwd);
    return { ...tool, ...(action ?? actionOf(tool.name, tool.args, session.cwd, servers)) };
  };
  switch (payload.event) {
    case "Tool": {
      const channel = Channel.of(payload.channel);
      const project = cortex.projects.workspace(session.cwd);
      return runTool(payload.tool.name, payload.tool.args, {
        project,
        callId: payload.tool.id,
        useMainState: (work) => request.hooks.useMainState(session, request, work),
        session,
        worktree: payload.session.worktree ?? session.cwd,
        sessions: channel.sessions,
        ask: (permission) => channel.request({ op: "ask", call: payload.tool.id, request: permission }),
        edit: (edit) => channel.request({ op: "edit", call: payload.tool.id, edit }),
        signal,
      });
    }
    case "Message": {
      const { start, text, id, synthetic, variant } = payload;
      const opening = start ? await run({ type: "SessionStart", session, source: start }, { holdText: true }) : [];
      const effects = await run({ type: "Message", session, text, id, synthetic, effort: effortOf(variant) });
      return replyOf([...opening, ...effects]);
    }
    case "PreToolUse": {
      const effects = await run({ type: "PreToolUse", session, call: callOf(payload) });
      const [rewrite] = effectsOf(effects, "rewriteInput");
      return { ...replyOf(effects), args: rewrite && argsOf(payload.tool.name, payload.tool.args, rewrite.patch) };
    }
    case "PostToolUse":
      return afterTool(payload, session, callOf(payload), run);
    case "ToolDefinition": {
      const { name, description } = payload;
      const { kind } = actionOf(name, {}, session.cwd);
      return replyOf(await run({ type: "ToolDefinition", session, kind, name, description }));
    }
    case "Params": {
      const { turnParams, ...reply } = replyOf(await run({ type: "Params", session, ...paramsOf(payload) }));
      return { ...reply, ...changeRequest({ ...payload.turnParams, ...turnParams }, payload.variants) };
    }
    case "ModelError":
      return replyOf(await run({ type: "ModelError", session, ...modelErrorOf(payload) }));
    default: {
      const { event: type, ...fields } = payload;
      return replyOf(await run({ ...fields, type, session } as HookEvent));
    }
  }
}

const adapter = (profile: HostProfile): HostAdapter => ({
  ...profile,
  handle: (payload, run, request) => handle(profile.name, validate(payloadSchema, payload), run, request),
});

export const openCodeAdapter: HostAdapter = adapter(openCodeProfile);
export const openCode2Adapter: HostAdapter = adapter(openCode2Profile);
