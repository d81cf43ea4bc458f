import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import { type Effect, effectsOf, type InputPatch } from "../../pipeline/effects.js";
import type { Session, ToolCall } from "../../pipeline/events.js";
import { CONTINUATION_MARK } from "../../pipeline/session/prompt.js";
import { validate } from "../../system/validate.js";
import { notified } from "../gemini-family/events.js";
import { escapedForHost, typedPart } from "../gemini-family/text.js";
import { familyTools } from "../gemini-family/tools.js";
import { callOf, dispatch, type ToolDialect } from "../hook-protocol/dispatch.js";
import { type Payload, payloadSchema, sessionOf } from "../hook-protocol/payload.js";
import { replyTo } from "../hook-protocol/reply.js";
import type { HostAdapter, RunHooks } from "../host.js";
import { withPatch } from "../payloads/patched-input.js";
import { type Fields, fieldsOf, stringOf } from "../payloads/tool-input.js";
import { compactedBetween, lastMessage, locateCall, modelOf, openCalls, sizeOf } from "./live-transcript.js";
import { geminiProfile } from "./profile.js";

const EVENTS = new Map([
  ["SessionStart", "SessionStart"],
  ["BeforeAgent", "UserPromptSubmit"],
  ["BeforeTool", "PreToolUse"],
  ["AfterTool", "PostToolUse"],
  ["AfterAgent", "Stop"],
  ["SessionEnd", "SessionEnd"],
]);

const tools: ToolDialect = {
  ...familyTools,
  // A command that runs twice is two actions, also when the transcript has no id for it.
  resultOf: (call, payload) => ({ ...familyTools.resultOf(call, payload), occurrence: call.id || randomUUID() }),
};

/** What has to be known from one event to the next. A runtime that restarts does without. */
interface Watch {
  /** How much of the transcript has been searched for a compaction. */
  searched?: number;
  /** The turn goes on because Cortex asked. The host forgets that once the model calls a tool. */
  continued?: boolean;
  subagents: Set<string>;
}

const watches = new LRUCache<string, Watch>({ max: 1000, memoMethod: () => ({ subagents: new Set() }) });

export const geminiAdapter: HostAdapter = {
  ...geminiProfile,

  async handle(input, run) {
    const sent = validate(payloadSchema, input);
    if (sent.hook_event_name === "Notification") return notified(input, sessionOf("gemini", sent), run);
    const event = EVENTS.get(sent.hook_event_name);
    if (!event) return {};
    const watch = watches.memo(sent.session_id);
    const main = lastMessage(sent.transcript_path);
    const { id, subagent, message } = sent.tool_name ? locateCall(sent, main) : { message: main };
    const session = { ...sessionOf("gemini", sent), subagent, ...modelOf(message) };
    const { mcp_context, prompt_response } = fieldsOf(input);
    const { server_name, tool_name } = fieldsOf(mcp_context);
    const payload: Payload = {
      ...sent,
      hook_event_name: event,
      prompt: typedPart(sent.prompt ?? ""),
      tool_name: server_name ? `mcp__${server_name}__${tool_name}` : sent.tool_name,
      tool_use_id: id,
      last_assistant_message: lastReply(stringOf(prompt_response) ?? "", main),
      stop_hook_active: sent.stop_hook_active || watch.continued,
    };
    if (event === "SessionStart") watch.searched = undefined;
    if (event === "UserPromptSubmit") watch.continued = payload.prompt?.includes(CONTINUATION_MARK);
    if (subagent) watch.subagents.add(subagent);

    const takesText = !subagent && (event === "UserPromptSubmit" || event === "PostToolUse");
    const effects = takesText ? await afterCompaction(watch, session, run) : [];
    if (event !== "UserPromptSubmit" || !watch.continued)
      effects.push(...(await dispatch(payload, session, tools, run)));
    if (event === "PostToolUse" && sent.tool_name === "invoke_agent") await endSubagents(watch, main, session, run);

    const [rewrite] = effectsOf(effects, "rewriteInput");
    const extra = rewrite && { tool_input: patchedInput(callOf(tools, payload), rewrite.patch) };
    return replyTo(sent.hook_event_name, escapedForHost(effects), extra);
  },
};

/** The host reports all that the model has said since the prompt, also between its tool calls. */
function lastReply(everything: string, { content }: Fields): string {
  if (typeof content === "string" && everything.trimEnd().endsWith(content.trim())) return content;
  return everything === "[no response text]" ? "" : everything;
}

async function afterCompaction(watch: Watch, session: Session, run: RunHooks): Promise<Effect[]> {
  const { transcriptPath = "" } = session;
  const size = sizeOf(transcriptPath);
  const from = watch.searched ?? size;
  watch.searched = size;
  if (!compactedBetween(transcriptPath, from, size)) return [];
  return run({ type: "PostCompact", session: { ...session, usage: undefined } });
}

/** No event says which sub-agent has ended, so all end with the last call that waits for one. */
async function endSubagents({ subagents }: Watch, main: Fields, session: Session, run: RunHooks): Promise<void> {
  if (openCalls(main).filter(({ name }) => name === "invoke_agent").length > 1) return;
  for (const subagent of subagents) await run({ type: "SessionEnd", session: { ...session, subagent } });
  subagents.clear();
}

const patchedInput = ({ kind, name, args }: ToolCall, patch: InputPatch): Fields =>
  withPatch(args, patch, {
    path: kind === "search" ? "dir_path" : "file_path",
    ...(name === "replace" ? { before: "old_string", after: "new_string" } : { after: "content" }),
  });
