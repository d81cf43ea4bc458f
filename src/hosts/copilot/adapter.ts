import { hash } from "node:crypto";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { hostSettings } from "../../config/host-settings.js";
import { type Effect, effectsOf } from "../../pipeline/effects.js";
import type { Session } from "../../pipeline/events.js";
import { validate } from "../../system/validate.js";
import { callOf, dispatch, type ToolDialect } from "../hook-protocol/dispatch.js";
import { type Payload, payloadSchema, sessionOf } from "../hook-protocol/payload.js";
import { asAdditions, replyTo } from "../hook-protocol/reply.js";
import type { HostAdapter, HostRequest, RunHooks } from "../host.js";
import { agentName } from "../payloads/agent-name.js";
import { type Fields, fieldsOf, stringOf } from "../payloads/tool-input.js";
import { AGENT_PREFIX, copilotProfile, homeOf, serverTables } from "./profile.js";
import { compactedSince, hasReplied, lastRequest, replyAt, todosBeside } from "./session-files.js";
import { actionOf, finishing, patchedInput, resultOf } from "./tools.js";

/** What earlier events of a session told, and later ones do not repeat. */
interface Known {
  transcript?: string;
  started?: boolean;
  compactingSince?: number;
  /** The sub-agents that are at work. */
  agents: Set<string>;
  shells: Map<string, Fields>;
}

const sessions = new LRUCache<string, Known>({
  max: 1000,
  memoMethod: () => ({ agents: new Set(), shells: new Map() }),
});
/** A sub-agent's events name only its parent, which may be another sub-agent. */
const sessionOfAgent = new LRUCache<string, string>({ max: 1000 });

/** Copilot's payload under the protocol's names. Two of its events keep their own spelling, and one has no name. */
function payloadOf(raw: Fields): Payload {
  const { agent_id: agent, parent_agent_id: parent, tool_name, tool_input } = raw;
  const session_id =
    typeof parent === "string" ? (sessionOfAgent.get(parent) ?? parent) : (raw.session_id ?? raw.sessionId);
  const payload = validate(payloadSchema, {
    ...raw,
    hook_event_name: raw.hook_event_name ?? (agent && "SubagentStart"),
    session_id,
    transcript_path: raw.transcript_path ?? raw.transcriptPath,
    agent_type: agentName(AGENT_PREFIX, stringOf(raw.agent_type)),
    error: stringOf(raw.error),
    tool_response: fieldsOf(raw.tool_result).text_result_for_llm,
    // Calls have no id, and hooks pair a result with its call by one.
    tool_use_id: tool_name && hash("sha1", JSON.stringify([tool_name, tool_input])),
  });
  if (payload.agent_id) sessionOfAgent.set(payload.agent_id, payload.session_id);
  return payload;
}

function dialect({ cortex: { env, paths, projects } }: HostRequest, time: number): ToolDialect {
  const servers = (cwd: string) => (): string[] =>
    serverTables({ env, paths, root: projects.workspace(cwd).checkout.root }).flatMap(({ file, keys }) =>
      Object.keys(hostSettings(file, keys)),
    );
  return {
    actionOf: ({ tool_name = "", tool_input, cwd }) => actionOf(tool_name, tool_input, cwd, servers(cwd)),
    resultOf: (call, { tool_response, error }) => ({
      ...(error ? { output: error, failed: true } : resultOf(call, stringOf(tool_response) ?? "")),
      // The transcript has this time too, so an import knows the call again.
      occurrence: Number.isNaN(time) ? undefined : String(time),
    }),
    todosOf: () => undefined,
  };
}

/** Copilot reads the protocol's fields at the top level. It never gets "allow", so its own permissions decide. */
function flatReply(payload: Payload, effects: Effect[], tools: ToolDialect): object {
  const [rewrite] = effectsOf(effects, "rewriteInput");
  const [replacement] = effectsOf(effects, "replaceOutput");
  const extra: Fields = {};
  // A patch is one text, in which no hook's change has a place.
  if (rewrite && typeof payload.tool_input !== "string")
    extra.modifiedArgs = patchedInput(callOf(tools, payload), rewrite.patch);
  if (replacement && !payload.error) {
    const { output } = tools.resultOf(callOf(tools, payload), payload);
    const exitLine = stringOf(payload.tool_response)?.slice(output.length) ?? "";
    extra.modifiedResult = { resultType: "success", textResultForLlm: replacement.output + exitLine };
  }
  const applied = payload.error ? asAdditions(effects, payload.error) : effects;
  const { hookSpecificOutput, ...reply } = replyTo(payload.hook_event_name, applied, extra);
  return { ...reply, ...hookSpecificOutput, hookEventName: undefined };
}

/** No event follows a compaction, so the next one that can carry text looks for its end. */
async function afterCompaction(known: Known, session: Session, transcript: string, run: RunHooks): Promise<Effect[]> {
  if (known.compactingSince === undefined || session.subagent) return [];
  const succeeded = compactedSince(transcript, known.compactingSince);
  if (succeeded !== undefined) known.compactingSince = undefined;
  // Its text waits for the event at hand, which may be refused.
  return succeeded ? run({ type: "PostCompact", session }, { holdText: true }) : [];
}

async function handle(input: unknown, run: RunHooks, request: HostRequest): Promise<object> {
  const raw = fieldsOf(input);
  const payload = payloadOf(raw);
  const { hook_event_name: event, session_id, agent_id } = payload;
  // A sub-agent's stop comes again as `SubagentStop`. The host drops what a hook adds to its own notifications.
  if ((event === "Stop" && agent_id) || payload.prompt?.startsWith("<system_notification>")) return {};

  const { env, paths, log } = request.cortex;
  const time = Date.parse(String(raw.timestamp));
  const known = sessions.memo(session_id);
  known.transcript = payload.transcript_path ?? known.transcript;
  const transcript = known.transcript ?? join(homeOf(env, paths), "session-state", session_id, "events.jsonl");
  const session = {
    ...sessionOf("copilot", payload),
    transcriptPath: transcript,
    ...lastRequest(transcript, agent_id),
  };
  const effects: Effect[] = [];

  switch (event) {
    case "Notification":
      if (raw.notification_type === "permission_prompt")
        await run({ type: "Attention", session, reason: "permission", message: stringOf(raw.message) ?? "" });
      return {};
    case "SubagentStart":
      known.agents.add(agent_id ?? "");
      break;
    case "SubagentStop":
      known.agents.delete(agent_id ?? "");
      break;
    case "PreCompact":
      if (!agent_id) known.compactingSince = time;
      break;
    case "SessionStart":
    case "SessionEnd":
      known.started = event === "SessionStart";
      break;
    case "UserPromptSubmit":
      if (!known.started && !agent_id) {
        known.started = true;
        const source = hasReplied(transcript) ? "resume" : "startup";
        effects.push(...(await run({ type: "SessionStart", session, source }, { holdText: true })));
      }
      effects.push(...(await afterCompaction(known, session, transcript, run)));
      break;
    case "PostToolUse": {
      const call = { name: payload.tool_name ?? "", input: payload.tool_input };
      const finished = finishing(call, stringOf(payload.tool_response) ?? "", known.shells);
      [payload.tool_name, payload.tool_input] = [finished.name, finished.input];
      if (call.name === "sql" && /\b(insert|update|delete|replace|drop)\b/i.test(JSON.stringify(call.input))) {
        const todos = await todosBeside(transcript).catch((error) => log.failure("copilot todos", error));
        // All agents of a session share the list.
        if (todos) await run({ type: "Todos", session: { ...session, subagent: undefined, agent: undefined }, todos });
      }
      effects.push(...(await afterCompaction(known, session, transcript, run)));
      break;
    }
    case "Stop":
      payload.last_assistant_message ??= await replyAt(transcript, time);
      payload.background_tasks = [...known.agents];
      break;
  }
  const tools = dialect(request, time);
  effects.push(...(await dispatch(payload, session, tools, run)));
  return flatReply(payload, effects, tools);
}

export const copilotAdapter: HostAdapter = { ...copilotProfile, handle };
