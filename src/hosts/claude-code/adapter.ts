import { dirname, join } from "node:path";
import { type Effect, effectsOf } from "../../pipeline/effects.js";
import type { Session } from "../../pipeline/events.js";
import { validate } from "../../system/validate.js";
import { callOf, dispatch } from "../hook-protocol/dispatch.js";
import { type Payload, payloadSchema, sessionOf } from "../hook-protocol/payload.js";
import { asAdditions, type Reply, replyTo } from "../hook-protocol/reply.js";
import type { HostAdapter, RunHooks } from "../host.js";
import { agentName } from "../payloads/agent-name.js";
import { fieldsOf, listOf, numberOf, stringOf } from "../payloads/tool-input.js";
import { findInTranscript } from "../payloads/transcript-tail.js";
import { HOSTS } from "../registry.js";
import { handleMod, isModEvent } from "./mod.js";
import { outputOf } from "./output.js";
import { AGENT_PREFIX, claudeCodeProfile } from "./profile.js";
import { claudeCodeTools, patchedInput } from "./tools.js";

export const claudeCodeAdapter: HostAdapter = {
  ...claudeCodeProfile,

  async handle(input, run, request) {
    // The user may have put Cortex's scripts into a project's settings, which other hosts run too.
    if (HOSTS.some((host) => host.isSenderOf?.(fieldsOf(input)))) return {};
    const payload = validate(payloadSchema, input);
    const event = payload.hook_event_name;
    const sender = { ...sessionOf("claude-code", payload), agent: agentName(AGENT_PREFIX, payload.agent_type) };
    if (isModEvent(event)) return handleMod(input, sender, run, request);
    // The summariser of a compaction stops like a sub-agent that has no type.
    if (event === "SubagentStop" && !payload.agent_type) return {};
    const session = { ...sender, usage: usageOf(payload) };
    if (event === "StopFailure") {
      const message = payload.last_assistant_message ?? payload.error ?? "";
      const status = Number(/\b[45]\d\d\b/.exec(message)?.[0]) || undefined;
      await run({ type: "ModelError", session, message, name: payload.error, status, retrying: false, final: true });
      return {};
    }

    if (event === "PostToolBatch") return refusedCalls(payload, session, run);

    const effects = await dispatch(payload, session, claudeCodeTools, run);
    // Whatever this hook prints joins the summariser's prompt as it is, so the relay prints only the text.
    if (event === "PreCompact") return { plainText: effectsOf(effects, "inject")[0]?.text ?? "" };
    const [rewrite] = effectsOf(effects, "rewriteInput");
    if (rewrite) {
      return replyTo(event, effects, { updatedInput: patchedInput(callOf(claudeCodeTools, payload), rewrite.patch) });
    }
    const [replacement] = effectsOf(effects, "replaceOutput");
    return replacement ? replaceOutput(payload, effects, replacement) : replyTo(event, effects);
  },
};

/** A call that fails validation, such as an edit whose text is not in the file, shows only in its batch. */
async function refusedCalls(batch: Payload, session: Session, run: RunHooks): Promise<Reply> {
  const effects: Effect[] = [];
  for (const call of listOf(batch.tool_calls)) {
    const error = /^<tool_use_error>(.*)<\/tool_use_error>$/s.exec(stringOf(call.tool_response) ?? "")?.[1];
    if (!error) continue;
    const failure = validate(payloadSchema, { ...batch, ...call, hook_event_name: "PostToolUseFailure", error });
    effects.push(...asAdditions(await dispatch(failure, session, claudeCodeTools, run), error));
  }
  return replyTo("PostToolBatch", effects);
}

function replaceOutput(payload: Payload, effects: Effect[], { output, images }: Effect<"replaceOutput">): Reply {
  const original = payload.error
    ? { text: payload.error }
    : outputOf(callOf(claudeCodeTools, payload), payload.tool_response);
  const updatedToolOutput = original.replaced?.(output, images);
  if (updatedToolOutput !== undefined) return replyTo(payload.hook_event_name, effects, { updatedToolOutput });
  return replyTo(payload.hook_event_name, asAdditions(effects, original.text));
}

const COUNTED = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];

function usageOf({ transcript_path: main, session_id, agent_id, context_window, source }: Payload): Session["usage"] {
  if (source === "compact") return undefined;
  const path = main && agent_id ? join(dirname(main), session_id, "subagents", `agent-${agent_id}.jsonl`) : main;
  const tokens = findInTranscript(path, { marker: '"usage":', barrier: '"subtype":"compact_boundary"' }, (entry) => {
    const usage = fieldsOf(fieldsOf(entry.message).usage);
    // A failed request is recorded with no tokens.
    return COUNTED.reduce((sum, field) => sum + (numberOf(usage[field]) ?? 0), 0) || undefined;
  });
  return { tokens, limit: context_window?.context_window_size ?? undefined };
}
