import { z } from "zod";
import { ENTRY } from "../config/package.js";
import { RELAY_TOOL } from "../hosts/hook-protocol/relay.js";
import { type Reply, replyTo } from "../hosts/hook-protocol/reply.js";
import { HOSTS } from "../hosts/registry.js";
import type { Effect } from "../pipeline/effects.js";
import { connect, type RunningRuntime } from "../plugin-kit/connect.js";
import { Launcher } from "../plugin-kit/launcher.js";
import { readRuntimeRecord } from "../plugin-kit/record.js";
import { ensureRuntime, isRuntimeAlive } from "../runtime/control.js";
import type { Cortex } from "../runtime/cortex.js";
import { forwardHook, reportOutage } from "../runtime/forward-hook.js";
import { fits } from "../runtime/shorten.js";
import { CortexError, messageOf } from "../system/errors.js";
import { nodeProgram } from "../system/node-program.js";
import { within } from "../system/time.js";
import { type ToolGroup, tool } from "./tool.js";

const HANDSHAKE_MS = 1500;
const START_MS = 5000;
/** For this long after a failure, an event waits only briefly and starts nothing. */
const BACK_OFF_MS = 30_000;
const BRIEF_HANDSHAKE_MS = 200;

/** Returns a function that finds the runtime, and starts it again if it has died. */
function runtimeFinder({ env, paths }: Cortex): () => Promise<RunningRuntime> {
  let failure: { at: number; error: unknown } | undefined;
  return async () => {
    const recent = failure && Date.now() - failure.at < BACK_OFF_MS ? failure : undefined;
    const running = await connect(paths, recent ? BRIEF_HANDSHAKE_MS : HANDSHAKE_MS);
    if (running) {
      failure = undefined;
      return running;
    }
    if (recent) throw recent.error;
    try {
      // A runtime that is still starting has no record yet.
      if (isRuntimeAlive(paths) && readRuntimeRecord(paths)) {
        new Launcher([nodeProgram(), ENTRY], env).recover();
        throw new CortexError("timeout", "its runtime does not answer");
      }
      return await within(START_MS, ensureRuntime(env), "its runtime did not start in time");
    } catch (error) {
      failure = { at: Date.now(), error };
      throw error;
    }
  };
}

/** Takes the `mcp_tool` hooks of a host to the runtime, where every session's state is. */
export const hookRelayTools: ToolGroup = ({ cortex, stdio }) => {
  if (!stdio) return [];
  const findRuntime = runtimeFinder(cortex);
  const failsClosed = (): boolean => {
    try {
      return cortex.projects.open(stdio.project.checkout.root).config.guards.on_failure === "block";
    } catch {
      // The config file has broken since this process read it.
      return stdio.project.config.guards.on_failure === "block";
    }
  };
  return [
    tool({
      name: RELAY_TOOL,
      profile: "hidden",
      description: "Relays a host's hook event.",
      input: z.looseObject({
        host: z.enum(HOSTS.filter((host) => host.relayed).map(({ name }) => name)),
        hook_event_name: z.string(),
      }),
      async run({ host, ...input }, request) {
        const sender = { host, pid: process.ppid, env: cortex.env };
        const event = input.hook_event_name;
        if (typeof input.cwd === "string" && input.cwd) stdio.cwd = input.cwd;
        let payload: object = input;
        try {
          payload = HOSTS.find(({ name }) => name === host)?.relayed?.(input, request.mcpReq._meta ?? {}) ?? input;
          // What the runtime is not sent of a call may be the part that breaks a rule.
          if (event === "PreToolUse" && !fits(payload)) {
            const ruled: Reply = await (await import("../runtime/stand-in.js")).standIn(cortex, sender, payload);
            if (ruled.hookSpecificOutput?.permissionDecision === "deny") return JSON.stringify(ruled);
          }
          const reply = await forwardHook(await findRuntime(), sender, payload);
          return "plainText" in reply ? String(reply.plainText) : JSON.stringify(reply);
        } catch (error) {
          // The user sees a message only at a tool call, so it is kept for one.
          if (!event.includes("ToolUse")) return "";
          if (event === "PreToolUse") {
            const { standIn } = await import("../runtime/stand-in.js");
            const reply = await standIn(cortex, sender, payload, error).catch((failure) =>
              cortex.log.failure("rules", failure),
            );
            if (reply) return JSON.stringify(reply);
          }
          const closed = failsClosed();
          const message = reportOutage(sender, error, closed ? "tool calls are refused" : undefined);
          const effects: Effect[] = message ? [{ type: "notify", message }] : [];
          if (closed && event === "PreToolUse") {
            const reason = `Cortex cannot check this call, because ${messageOf(error)}, and guards.on_failure is "block".`;
            effects.push({ type: "block", reason });
          }
          return JSON.stringify(replyTo(event, effects));
        }
      },
    }),
  ];
};
