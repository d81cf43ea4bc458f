// Cortex for OpenClaw. `cortex setup openclaw` writes this file, and `cortex setup openclaw --remove` deletes it.
// It forwards what happens to the local Cortex runtime and applies the answers.
import { isDisabled } from "../../../config/run.js";
import { UNCHECKED } from "../../../plugin-kit/hook-call.js";
import { messageOf } from "../../../system/errors.js";
import { clipMiddleUnredacted } from "../../../text/clip.js";
import {
  type Event,
  INSTALLATION,
  launcher,
  PATIENCE_MS,
  post,
  type Session,
  send,
  sessionOf,
  shared,
  whereOf,
} from "./session.js";
import type { Api, Args, Block, Context, Result } from "./types.js";
import { isPrivate } from "./workarounds.js";

const MAX_TEXT_BYTES = 2_000_000;

/** Heartbeats, scheduled jobs and other sessions' messages are nobody's prompt. */
const isFromPerson = ({ trigger = "user", inputProvenance }: Context): boolean =>
  trigger === "user" && (inputProvenance?.kind ?? "external_user") === "external_user";

const isText = (block: Block): boolean => block?.type === "text";
const textOf = (content: string | Block[] | undefined): string =>
  clipMiddleUnredacted(
    (Array.isArray(content) ? content.filter(isText).map((block) => block.text) : [content ?? ""]).join("\n"),
    MAX_TEXT_BYTES,
  );

function toolDone(id: string, name: string, args: Args, result: Result | undefined, failed: boolean): Event {
  const exitCode = result?.details?.exitCode ?? undefined;
  return { event: "PostToolUse", tool: { id, name, args }, output: textOf(result?.content), exitCode, failed };
}

function registerHooks(api: Api): void {
  async function observe(session: Session | undefined, event: Event): Promise<void> {
    if (session) session.earlier = send(api, session, event);
    await session?.earlier;
  }

  // If this start fails, the first event tries again and reports why.
  api.on("gateway_start", () => void launcher.start().catch(() => undefined));

  api.on("before_prompt_build", async (event, context) => {
    const session = sessionOf(api, context);
    const where = whereOf(api, context);
    if (where.projectKey !== session.where.projectKey) session.opening = undefined;
    session.where = where;
    if (!where.private || !isFromPerson(context)) {
      session.turn = undefined;
      return undefined;
    }
    if (!context.runId || session.turn?.runId !== context.runId) {
      const message = { text: textOf(event.currentUserMessage ?? event.prompt), start: session.opening === undefined };
      const patience = api.pluginConfig?.timeoutMs ?? PATIENCE_MS.prompt;
      const reply = await send(api, session, { event: "Message", ...message }, patience);
      session.opening ??= reply?.opening;
      session.turn = { runId: context.runId, text: reply?.text };
    }
    return { appendSystemContext: session.opening || undefined, prependContext: session.turn?.text };
  });

  api.on("before_tool_call", async ({ toolName, toolCallId: id, toolKind, params: args }, context) => {
    const session = sessionOf(api, context);
    const call = { event: "PreToolUse", tool: { id, name: toolKind ?? toolName, args } } as const;
    const withoutRuntime = () =>
      shared.failClosed ? UNCHECKED : launcher.ruleAgainst("openclaw", { ...call, session: session.where });
    const reply = await send(api, session, call);
    const blockReason = reply ? reply.block : await withoutRuntime();
    if (blockReason) return { block: true, blockReason };
    if (!toolKind) session.running.add(id);
    return undefined;
  });

  api.registerAgentToolResultMiddleware(
    async ({ toolCallId: id, toolName, args, result, isError }, context) => {
      const session = sessionOf(api, context);
      if (!session.running.delete(id)) return undefined;
      const { output, text } = (await send(api, session, toolDone(id, toolName, args, result, isError === true))) ?? {};
      if (output === undefined && !text) return undefined;
      const others = result.content.filter((block) => !isText(block));
      const content = output === undefined ? result.content : [{ type: "text", text: output }, ...others];
      return { result: { ...result, content: text ? [...content, { type: "text", text }] : content } };
    },
    { runtimes: ["openclaw"] },
  );

  // A call from inside another tool passes no middleware, but the guards must still learn what it read.
  api.on("after_tool_call", async ({ toolCallId: id, toolName, params, result, error }, context) => {
    const session = sessionOf(api, context);
    if (session.running.delete(id)) await observe(session, toolDone(id, toolName, params, result, Boolean(error)));
  });

  api.on("agent_end", async ({ messages, success }, context) => {
    const session = sessionOf(api, context);
    session.running.clear();
    if (!session.turn || session.turn.runId !== context.runId) return;
    const last = messages.findLast(({ role }) => role === "assistant" || role === "user");
    const reply = success && last?.role === "assistant" ? textOf(last.content) : "";
    await observe(session, { event: "Stop", reply, aborted: !success });
  });

  api.on("after_compaction", (_event, { sessionId = "" }) =>
    observe(shared.sessions.get(sessionId), { event: "PostCompact" }),
  );

  api.on("session_end", ({ sessionId, reason }) => {
    const session = shared.sessions.get(sessionId);
    shared.sessions.delete(sessionId);
    return observe(session, { event: "SessionEnd", reason });
  });
}

function toolsFor(api: Api, context: Context): object[] | null {
  if (!isPrivate(api, context)) return null;
  return INSTALLATION.tools.map(({ name, description, parameters }) => ({
    name,
    label: name,
    description,
    parameters,
    // Otherwise the model would have to search OpenClaw's catalogue for its memory.
    catalogMode: "direct-only",
    async execute(id: string, args: Args) {
      const call = { session: whereOf(api, context), tool: { id, name, args } };
      const reply = await post({ event: "Tool", ...call }, PATIENCE_MS.tool).catch((error) => {
        throw new Error(`${name} failed: ${messageOf(error)}`);
      });
      return { content: [{ type: "text", text: reply.output }], details: {} };
    },
  }));
}

export default {
  id: "cortex",
  name: "Cortex",
  register(api: Api): void {
    if (isDisabled(process.env)) return;
    registerHooks(api);
    api.registerTool((context) => toolsFor(api, context), { names: INSTALLATION.tools.map(({ name }) => name) });
  },
};
