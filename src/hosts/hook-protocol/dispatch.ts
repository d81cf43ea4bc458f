import { hashlineAction } from "../../features/hashline/tool.js";
import { type Effect, effectsOf } from "../../pipeline/effects.js";
import type { EventPayloads, Session, ToolAction, ToolCall } from "../../pipeline/events.js";
import { CONTINUATION_MARK } from "../../pipeline/session/prompt.js";
import type { RunHooks } from "../host.js";
import { fieldsOf } from "../payloads/tool-input.js";
import type { Payload } from "./payload.js";

/** What one host's tools and prompts mean. */
export interface ToolDialect {
  /** Matches the prompts that the host writes itself, which must not be taken for the user's. */
  hostPrompts?: RegExp;
  actionOf(payload: Payload): ToolAction;
  resultOf(call: ToolCall, payload: Payload): Omit<EventPayloads["PostToolUse"], "call">;
  /** The change that a successful call of kind `todo` made. */
  todosOf(call: ToolCall, payload: Payload): EventPayloads["Todos"] | undefined;
}

/** Cortex's own read and edit tools answer to the same guards as the host's. */
export function withOwnTools(call: ToolCall, cwd: string): ToolCall {
  const { id, name, args } = call;
  const own = call.kind === "mcp" ? hashlineAction(call.tool, args, cwd) : undefined;
  return own ? { ...own, id, name, args } : call;
}

export function callOf(tools: ToolDialect, payload: Payload): ToolCall {
  const { tool_use_id: id = "", tool_name: name = "", tool_input, cwd } = payload;
  return withOwnTools({ ...tools.actionOf(payload), id, name, args: fieldsOf(tool_input) }, cwd);
}

/** Runs the events that a payload stands for, and returns their effects. */
export async function dispatch(
  payload: Payload,
  session: Session,
  tools: ToolDialect,
  run: RunHooks,
): Promise<Effect[]> {
  const { source, trigger, prompt: text = "" } = payload;
  switch (payload.hook_event_name) {
    case "SessionStart":
    case "SubagentStart":
      if (source === "compact") return run({ type: "PostCompact", session });
      return run({
        type: "SessionStart",
        session,
        source: source === "resume" || source === "clear" ? source : "startup",
      });
    case "UserPromptSubmit": {
      // Some hosts submit the reason of a refused stop as a prompt.
      const written = text.startsWith(CONTINUATION_MARK) || (tools.hostPrompts?.test(text) ?? false);
      const synthetic = session.subagent !== undefined || written;
      return run({ type: "Message", session, text, id: payload.prompt_id ?? payload.turn_id, synthetic });
    }
    case "PreToolUse":
      return beforeTool(callOf(tools, payload), session, run);
    case "PermissionRequest":
      // A question was announced at its PreToolUse.
      if (callOf(tools, payload).kind === "question") return [];
      return run({
        type: "Attention",
        session,
        reason: "permission",
        message: `Permission needed for ${payload.tool_name}`,
      });
    case "PostToolUse":
    case "PostToolUseFailure": {
      const call = callOf(tools, payload);
      const result = tools.resultOf(call, payload);
      const todos = call.kind === "todo" && !result.failed ? tools.todosOf(call, payload) : undefined;
      if (todos) await run({ type: "Todos", session, ...todos });
      return run({ type: "PostToolUse", session, call, ...result });
    }
    case "Stop":
    case "SubagentStop":
      return stop(payload, session, run);
    case "PreCompact":
      return run({ type: "PreCompact", session, trigger: trigger === "manual" ? trigger : "auto" });
    case "SessionEnd":
      return run({ type: "SessionEnd", session, reason: payload.reason });
    default:
      return [];
  }
}

async function beforeTool(call: ToolCall, session: Session, run: RunHooks): Promise<Effect[]> {
  const effects = await run({ type: "PreToolUse", session, call });
  if (call.kind === "question" && effectsOf(effects, "block").length === 0) {
    await run({ type: "Attention", session, reason: "question", message: call.questions[0]?.question ?? "" });
  }
  return effects;
}

async function stop(payload: Payload, session: Session, run: RunHooks): Promise<Effect[]> {
  const effects = await run({
    type: "Stop",
    session,
    reply: payload.last_assistant_message ?? "",
    continued: payload.stop_hook_active ?? false,
    // The list is the whole session's, so a sub-agent would find itself in it.
    backgroundTasks: session.subagent ? undefined : payload.background_tasks?.length,
  });
  if (session.subagent && effectsOf(effects, "continue").length === 0) await run({ type: "SessionEnd", session });
  return effects;
}
