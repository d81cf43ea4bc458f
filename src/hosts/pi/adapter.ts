import { type Effect, effectsOf } from "../../pipeline/effects.js";
import type { HookEvent, Session } from "../../pipeline/events.js";
import { validate } from "../../system/validate.js";
import { withOwnTools } from "../hook-protocol/dispatch.js";
import type { HostAdapter, HostRequest, RunHooks } from "../host.js";
import { piProfile } from "./profile.js";
import { payloadSchema, type Reply } from "./protocol.js";
import { callOf, patchedInput, resultOf } from "./tools.js";

function replyOf(effects: readonly Effect[]): Reply {
  // In pi a notice takes the place of the one just before it.
  const notices = (["info", "warning", "error"] as const).flatMap((level) => {
    const lines = effectsOf(effects, "notify").flatMap((each) =>
      (each.level ?? "info") === level ? each.message : [],
    );
    return lines.length > 0 ? { level, message: lines.join("\n") } : [];
  });
  return {
    text: effectsOf(effects, "inject")[0]?.text,
    block: effectsOf(effects, "block")[0]?.reason,
    output: effectsOf(effects, "replaceOutput")[0]?.output,
    continuation: effectsOf(effects, "continue")[0]?.prompt,
    notices,
  };
}

async function handle(input: unknown, run: RunHooks, { cortex: { paths } }: HostRequest): Promise<Reply> {
  const payload = validate(payloadSchema, input);
  const session: Session = { ...payload.session, host: piProfile.name };
  switch (payload.type) {
    case "Message": {
      const { text, synthetic, start } = payload;
      const opening = start ? await run({ type: "SessionStart", session, source: start }, { holdText: true }) : [];
      return replyOf([...opening, ...(await run({ type: "Message", session, text, synthetic }))]);
    }
    case "PreToolUse":
    case "PostToolUse": {
      const call = withOwnTools(callOf(payload.tool, session.cwd, paths.userHome), session.cwd);
      if (payload.type === "PostToolUse") {
        const result = resultOf(call, payload.output, payload.failed);
        return replyOf(await run({ type: "PostToolUse", session, ...result }, { holdText: payload.nested }));
      }
      const effects = await run({ type: "PreToolUse", session, call });
      const [rewrite] = effectsOf(effects, "rewriteInput");
      return { ...replyOf(effects), args: rewrite && patchedInput(call, rewrite.patch) };
    }
    default:
      return replyOf(await run({ ...payload, session } as HookEvent));
  }
}

export const piAdapter: HostAdapter = { ...piProfile, handle };
