import { LRUCache } from "lru-cache";
import type { Effect } from "../../pipeline/effects.js";
import type { Session } from "../../pipeline/events.js";
import { CONTINUATION_MARK } from "../../pipeline/session/prompt.js";
import { validate } from "../../system/validate.js";
import { notified } from "../gemini-family/events.js";
import { escapedForHost, typedPart } from "../gemini-family/text.js";
import { familyTools } from "../gemini-family/tools.js";
import { dispatch, type ToolDialect } from "../hook-protocol/dispatch.js";
import { type Payload, payloadSchema, sessionOf } from "../hook-protocol/payload.js";
import { replyTo } from "../hook-protocol/reply.js";
import type { HostAdapter, RunHooks } from "../host.js";
import { agentName } from "../payloads/agent-name.js";
import { fieldsOf, listOf, numberOf, stringOf } from "../payloads/tool-input.js";
import { findInTranscript } from "../payloads/transcript-tail.js";
import { AGENT_PREFIX, qwenProfile } from "./profile.js";

const tools: ToolDialect = {
  ...familyTools,
  actionOf(payload) {
    const action = familyTools.actionOf(payload);
    return action.kind === "task" ? { ...action, agent: agentName(AGENT_PREFIX, action.agent) } : action;
  },
};

export const qwenAdapter: HostAdapter = {
  ...qwenProfile,

  async handle(input, run) {
    const sent = validate(payloadSchema, input);
    const { hook_event_name: event, error } = sent;
    const { submitted_prompt, tool_call_id, error_details } = fieldsOf(input);
    const session = { ...sessionOf("qwen", sent), agent: agentOf(sent), ...modelOf(sent) };
    if (event === "Notification") return notified(input, session, run);
    if (event === "StopFailure") {
      const message = stringOf(error_details) ?? sent.last_assistant_message ?? "";
      await run({ type: "ModelError", session, message, name: error, retrying: false, final: true });
      return {};
    }
    if (event === "SessionStart" && sent.source !== "compact") lastPrompts.delete(sent.session_id);
    const payload = {
      ...sent,
      // The transcript has only this one of a call's two ids.
      tool_use_id: stringOf(tool_call_id) ?? sent.tool_use_id,
      background_tasks: listOf(sent.background_tasks).filter(({ status }) => status === "running"),
    };
    if (sent.tool_name && !session.subagent && endedTurns.has(sent.prompt_id ?? ""))
      return replyTo(event, await housekeeping(payload, session, run));
    if (event === "UserPromptSubmit") endedTurns.delete(sent.prompt_id ?? "");
    if (event === "Stop" && sent.prompt_id) endedTurns.set(sent.prompt_id, true);
    const effects =
      event === "UserPromptSubmit"
        ? await prompted(sent, stringOf(submitted_prompt), session, run)
        : await dispatch(payload, session, tools, run);
    // A sub-agent's prompt is no event, so the text that waits for one has to go with its start.
    if (event === "SubagentStart")
      effects.push(...(await run({ type: "Message", session, text: "", synthetic: true })));
    return replyTo(event, escapedForHost(effects));
  },
};

/** The ids of the prompts whose turn has stopped, and was not continued. */
const endedTurns = new LRUCache<string, true>({ max: 1000 });

/**
 * After a turn the host has a model update its own notes, and reports those calls as the session's. They answer to the
 * rules and guards, but are not the user's work and so no actions.
 */
async function housekeeping(payload: Payload, session: Session, run: RunHooks): Promise<Effect[]> {
  if (payload.hook_event_name !== "PreToolUse" && tools.actionOf(payload).kind !== "read") return [];
  return escapedForHost(await dispatch(payload, { ...session, subagent: "housekeeping" }, tools, run));
}

const agentTypes = new LRUCache<string, string>({ max: 1000 });

/** A tool event names a sub-agent but not its type, which came with its start. */
function agentOf({ session_id, agent_id, agent_type }: Payload): string | undefined {
  if (!agent_id) return undefined;
  const key = `${session_id} ${agent_id}`;
  if (agent_type) agentTypes.set(key, agent_type);
  return agentName(AGENT_PREFIX, agentTypes.get(key));
}

/** The id of each session's last prompt. */
const lastPrompts = new LRUCache<string, string>({ max: 1000 });

/**
 * The event comes before every request to the model: after a tool's result, and with any hook's continuation, under
 * the id of the user's prompt. `submitted` cannot tell these apart, since it is also missing for a prompt that was
 * typed in Vim mode or taken from the history; and it has only a placeholder for a long paste.
 */
async function prompted(
  { prompt = "", prompt_id: id, session_id }: Payload,
  submitted: string | undefined,
  session: Session,
  run: RunHooks,
): Promise<Effect[]> {
  const typed = typedPart(prompt);
  const isSequel = typed === "" || typed.includes(CONTINUATION_MARK) || (id && id === lastPrompts.get(session_id));
  if (session.subagent || (submitted === undefined && isSequel)) return [];
  lastPrompts.set(session_id, id);
  const expanded = submitted?.startsWith("/") && !typed.startsWith(submitted.split(/\s/, 1)[0] ?? "");
  return run({ type: "Message", session, id, ...(expanded ? { text: submitted ?? "", expanded } : { text: typed }) });
}

/** Only the start of a session names its model, and only a stop its tokens. A sub-agent has a transcript of its own. */
function modelOf({ transcript_path, agent_id, source, model }: Payload): Pick<Session, "model" | "usage"> {
  if (agent_id || source === "compact") return {};
  const search = { marker: '"usageMetadata":', barrier: '"subtype":"chat_compression"' };
  const found = findInTranscript(transcript_path, search, (entry) => {
    const tokens = numberOf(fieldsOf(entry.usageMetadata).totalTokenCount);
    const usage = { tokens, limit: numberOf(entry.contextWindowSize) };
    return tokens === undefined ? undefined : { model: model ?? stringOf(entry.model), usage };
  });
  return found ?? {};
}
