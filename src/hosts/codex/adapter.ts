import { LRUCache } from "lru-cache";
import type { Session } from "../../pipeline/events.js";
import { validate } from "../../system/validate.js";
import { dispatch } from "../hook-protocol/dispatch.js";
import { type Payload, payloadSchema, sessionOf } from "../hook-protocol/payload.js";
import { replyTo } from "../hook-protocol/reply.js";
import type { HostAdapter } from "../host.js";
import { fieldsOf, numberOf } from "../payloads/tool-input.js";
import { findInTranscript } from "../payloads/transcript-tail.js";
import { codexProfile } from "./profile.js";
import { withoutEditorContext } from "./prompt.js";
import { codexTools } from "./tools.js";

export const codexAdapter: HostAdapter = {
  ...codexProfile,

  async handle(input, run) {
    const payload = validate(payloadSchema, input);
    const session = { ...sessionOf("codex", payload), agent: agentOf(payload), usage: usageOf(payload) };
    if (payload.prompt) payload.prompt = withoutEditorContext(payload.prompt);
    if (payload.hook_event_name !== "Interrupt") {
      return replyTo(payload.hook_event_name, await dispatch(payload, session, codexTools, run));
    }
    const effects = await run({ type: "Stop", session, reply: "", aborted: true });
    return replyTo(
      "Interrupt",
      effects.filter(({ type }) => type === "notify"),
    );
  },
};

const agentTypes = new LRUCache<string, string>({ max: 1000 });

/** A relayed tool event names a sub-agent but not its type, which came with its start. */
function agentOf({ agent_id, agent_type }: Payload): string | undefined {
  if (!agent_id) return agent_type;
  if (agent_type) agentTypes.set(agent_id, agent_type);
  return agentTypes.get(agent_id);
}

function usageOf({ transcript_path, hook_event_name }: Payload): Session["usage"] {
  // This one event of a sub-agent names its parent's transcript.
  if (hook_event_name === "SubagentStop") return undefined;
  return findInTranscript(transcript_path, { marker: '"token_count"', barrier: '"type":"compacted"' }, (entry) => {
    const info = fieldsOf(fieldsOf(entry.payload).info);
    const tokens = numberOf(fieldsOf(info.last_token_usage).total_tokens);
    return tokens === undefined ? undefined : { tokens, limit: numberOf(info.model_context_window) };
  });
}
