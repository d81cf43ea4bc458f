// A Cortex event as the events that Claude Code would have sent, each with the JSON that its hooks read.
import type { HookEvent } from "../../pipeline/events.js";
import { isFromUser } from "../../pipeline/session/prompt.js";
import { type ClaudeTool, claudeTools, namesOf } from "./tools.js";

export interface Invocation {
  event: ClaudeEvent;
  /** What a matcher is tested against. Without it, matchers are ignored. */
  subjects?: string[];
  tool?: ClaudeTool;
  fields: Record<string, unknown>;
}

/** Which of Claude Code's events each of ours can stand for. */
export const STANDS_FOR = {
  SessionStart: ["SessionStart", "SubagentStart"],
  Message: ["UserPromptSubmit"],
  PreToolUse: ["PreToolUse"],
  PostToolUse: ["PostToolUse", "PostToolUseFailure"],
  Attention: ["Notification"],
  Stop: ["Stop", "SubagentStop"],
  PreCompact: ["PreCompact"],
  PostCompact: ["PostCompact", "SessionStart"],
  SessionEnd: ["SessionEnd"],
} as const satisfies Partial<Record<HookEvent["type"], readonly string[]>>;

export type SourceEvent = HookEvent<keyof typeof STANDS_FOR>;
export type ClaudeEvent = (typeof STANDS_FOR)[keyof typeof STANDS_FOR][number];

function responseOf({ name, input }: ClaudeTool, output: string): object {
  if (name === "Bash") return { stdout: output, stderr: "", interrupted: false };
  return { filePath: input.file_path, success: true, output };
}

function toolInvocations(event: HookEvent<"PreToolUse" | "PostToolUse">): Invocation[] {
  return claudeTools(event.call, event.type === "PostToolUse" && !event.failed).map((tool) => {
    const base = { subjects: namesOf(tool), tool };
    const fields = { tool_name: tool.name, tool_input: tool.input, tool_use_id: event.call.id };
    if (event.type === "PreToolUse") return { ...base, event: "PreToolUse", fields };
    if (event.failed)
      return { ...base, event: "PostToolUseFailure", fields: { ...fields, error: event.output, is_interrupt: false } };
    return { ...base, event: "PostToolUse", fields: { ...fields, tool_response: responseOf(tool, event.output) } };
  });
}

export function invocationsOf(event: SourceEvent): Invocation[] {
  const { subagent, agent = "", model } = event.session;
  const by = (name: ClaudeEvent, subject: string, fields: Invocation["fields"]): Invocation[] => [
    { event: name, subjects: [subject], fields },
  ];
  switch (event.type) {
    case "PreToolUse":
    case "PostToolUse":
      return toolInvocations(event);
    case "SessionStart":
      return subagent
        ? by("SubagentStart", agent, {})
        : by("SessionStart", event.source, { source: event.source, model });
    case "Message":
      return isFromUser(event) ? [{ event: "UserPromptSubmit", fields: { prompt: event.text } }] : [];
    case "Attention": {
      const type = event.reason === "permission" ? "permission_prompt" : "elicitation_dialog";
      return by("Notification", type, { message: event.message, notification_type: type });
    }
    case "Stop": {
      const fields = { stop_hook_active: event.continued ?? false, last_assistant_message: event.reply };
      if (event.aborted) return [];
      return subagent ? by("SubagentStop", agent, fields) : [{ event: "Stop", fields }];
    }
    case "PreCompact":
      return by("PreCompact", event.trigger ?? "auto", { trigger: event.trigger ?? "auto", custom_instructions: null });
    case "PostCompact":
      return [
        ...(subagent ? [] : by("SessionStart", "compact", { source: "compact", model })),
        // No host says afterwards what began the compaction.
        { event: "PostCompact", fields: {} },
      ];
    case "SessionEnd":
      return subagent ? [] : by("SessionEnd", event.reason ?? "other", { reason: event.reason ?? "other" });
  }
}

export function inputOf({ event, fields }: Invocation, { session }: SourceEvent): string {
  return JSON.stringify({
    session_id: session.id,
    transcript_path: session.transcriptPath ?? "",
    cwd: session.cwd,
    permission_mode: session.permissionMode ?? "default",
    hook_event_name: event,
    ...(session.subagent && { agent_id: session.subagent, agent_type: session.agent }),
    ...fields,
  });
}
