import { type Effect, effectsOf } from "../../pipeline/effects.js";
import type { HookEvent, Session } from "../../pipeline/events.js";
import { CortexError } from "../../system/errors.js";
import { validate } from "../../system/validate.js";
import type { HostAdapter, HostRequest, RunHooks } from "../host.js";
import { runOwnTool } from "./own-tools.js";
import { openClawProfile } from "./profile.js";
import { type Payload, payloadSchema, type Reply } from "./protocol.js";
import { agentScope } from "./scope.js";
import { actionOf } from "./tools.js";

/** OpenClaw's models answer this to send no message. */
const SILENCE = /^\s*NO_REPLY\s*$/;

function replyOf(effects: readonly Effect[]): Reply {
  return {
    text: effectsOf(effects, "inject")[0]?.text,
    block: effectsOf(effects, "block")[0]?.reason,
    output: effectsOf(effects, "replaceOutput")[0]?.output,
    notices: effectsOf(effects, "notify").map(({ message }) => message),
  };
}

async function forward(payload: Exclude<Payload, { event: "Tool" }>, run: RunHooks, home: string): Promise<Reply> {
  const { id, cwd, model } = payload.session;
  const session: Session = { host: "openclaw", id, cwd, model };
  switch (payload.event) {
    case "Message": {
      const start = payload.start
        ? replyOf(await run({ type: "SessionStart", session, source: "startup" }))
        : undefined;
      const reply = replyOf(await run({ type: "Message", session, text: payload.text }));
      const notices = [start?.notices ?? [], reply.notices ?? []].flat();
      return { ...reply, notices, opening: start && (start.text ?? "") };
    }
    case "PreToolUse":
    case "PostToolUse": {
      const call = { ...payload.tool, ...actionOf(payload.tool.name, payload.tool.args, cwd, home) };
      if (payload.event === "PreToolUse") return replyOf(await run({ type: "PreToolUse", session, call }));
      const { output, exitCode } = payload;
      const failed = payload.failed || Boolean(exitCode);
      return replyOf(await run({ type: "PostToolUse", session, call, output, exitCode, failed }));
    }
    case "Stop": {
      const reply = payload.reply.replace(SILENCE, "");
      return replyOf(await run({ type: "Stop", session, reply, aborted: payload.aborted }));
    }
    default: {
      const { event: type, ...fields } = payload;
      return replyOf(await run({ ...fields, type, session } as HookEvent));
    }
  }
}

async function handle(input: unknown, run: RunHooks, { cortex, explicitScope: fromHost }: HostRequest): Promise<Reply> {
  const payload = validate(payloadSchema, input);
  const { cwd, projectKey } = payload.session;
  const agentId = payload.session.agentId?.trim();
  const { openclaw, guards } = cortex.projects.workspace(cwd).config;
  const ownScope = agentId ? agentScope(agentId, openclaw.scope_mode, projectKey) : null;
  // Only an agent that was named may have the folder's scope, or the one in OpenClaw's `CORTEX_SCOPE_ID`.
  const explicitScope = agentId && openclaw.shared_agents.includes(agentId) ? fromHost : ownScope;
  const withoutMemory = !agentId || !payload.session.private;

  if (payload.event === "Tool") {
    if (withoutMemory || explicitScope === null)
      throw new CortexError("forbidden", "memory is off in this conversation");
    const { scope_id } = cortex.projects.open(cwd, explicitScope).scope;
    return { output: await runOwnTool(payload.tool.name, payload.tool.args, cortex, scope_id) };
  }
  const reply = await forward(payload, (event) => run(event, { explicitScope, withoutMemory }), cortex.paths.userHome);
  return { ...reply, failClosed: guards.on_failure === "block" };
}

export const openClawAdapter: HostAdapter = { ...openClawProfile, handle };
