// What a hook's answer means at each of Claude Code's events.
import type { Effect } from "../../pipeline/effects.js";
import type { ToolCall } from "../../pipeline/events.js";
import type { HookContext } from "../../pipeline/hook.js";
import type { Invocation, SourceEvent } from "./invocations.js";
import type { Answer } from "./run-handler.js";
import { type ClaudeTool, patchFor } from "./tools.js";

/** At these, what a hook prints reaches the model even when it is not JSON. */
const PRINTS_CONTEXT = ["SessionStart", "UserPromptSubmit", "PreCompact"];

const block = (reason: string): Effect[] => [{ type: "block", reason }];
const tell = (message: string): Effect[] => [{ type: "notify", level: "warning", message }];

/** "allow" grants nothing here: the host's own permissions still apply. */
function beforeTool(
  { hookSpecificOutput }: Answer,
  call: ToolCall,
  tool: ClaudeTool,
  can: HookContext["can"],
): Effect[] {
  const { permissionDecision: decision, permissionDecisionReason: reason, updatedInput } = hookSpecificOutput ?? {};
  if (decision === "deny") return block(reason || "A PreToolUse hook refused this call.");
  if (decision === "ask" || decision === "defer") {
    const why = reason ? ` (${reason})` : "";
    return [
      ...block(
        `A PreToolUse hook wants the user's approval for this call${why}, and this host cannot ask for it. Tell the user, who can do it themselves. Do not work around it.`,
      ),
      ...tell(
        `Cortex: a hook asked for your approval of a ${tool.name} call${why}. This host cannot ask, so the call was refused.`,
      ),
    ];
  }
  if (!updatedInput) return [];
  const patch = patchFor(call, tool, updatedInput);
  if (patch && Object.keys(patch).length === 0) return [];
  if (patch && can("rewriteInput")) return [{ type: "rewriteInput", patch }];
  // The change may be what makes the call safe, so the original must not run.
  return block(
    `A PreToolUse hook changes this call in a way that this host cannot apply. Make the call with: ${JSON.stringify(updatedInput)}`,
  );
}

function refusal({ event }: Invocation, given: string | null | undefined): Effect[] {
  const reason = given || `A ${event} hook objected, and gave no reason.`;
  if (event === "PreToolUse" || event === "UserPromptSubmit") return block(reason);
  if (event === "Stop" || event === "SubagentStop")
    return [{ type: "continue", prompt: `A ${event} hook says:\n${reason}` }];
  if (event.startsWith("PostToolUse"))
    return [{ type: "inject", priority: "high", text: `A ${event} hook says:\n${reason}` }];
  return tell(`${event} hook: ${reason}`);
}

function halt({ event }: Invocation, stopReason: string | null | undefined): Effect[] {
  const order = "A hook of the user's ended this turn. Stop now, without further tool calls.";
  const notice = tell(stopReason || `A ${event} hook ended the turn.`);
  if (event === "UserPromptSubmit") return block(stopReason || "A UserPromptSubmit hook refused the prompt.");
  if (event === "PreToolUse") return [...block(order), ...notice];
  return event.startsWith("PostToolUse") ? [{ type: "inject", priority: "critical", text: order }, ...notice] : notice;
}

export function effectsOfAnswer(
  answer: Answer,
  invocation: Invocation,
  source: SourceEvent,
  { can }: HookContext,
): Effect[] {
  const effects: Effect[] = answer.systemMessage ? tell(answer.systemMessage) : [];
  if (answer.continue === false) return [...effects, ...halt(invocation, answer.stopReason)];
  const text =
    answer.hookSpecificOutput?.additionalContext ?? (PRINTS_CONTEXT.includes(invocation.event) && answer.text);
  if (text) effects.push({ type: "inject", text });
  if (answer.decision === "block") return [...effects, ...refusal(invocation, answer.reason)];
  if (source.type !== "PreToolUse" || !invocation.tool) return effects;
  return [...effects, ...beforeTool(answer, source.call, invocation.tool, can)];
}
