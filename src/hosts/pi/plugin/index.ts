// Cortex for pi. `cortex setup pi` writes this file, and `cortex setup pi --remove` deletes it.
// It forwards what happens to the local Cortex runtime and applies the answers.
import { isDisabled } from "../../../config/run.js";
import { leaveOut } from "../../../plugin-kit/disabled.js";
import { Blocked, Link, type Notice, PATIENCE_MS } from "../../../plugin-kit/link.js";
import { clipMiddleUnredacted } from "../../../text/clip.js";
import type { Payload, Reply } from "../protocol.js";
import type { Api, Block, Context, CustomMessage, Events } from "./types.js";

/** The command line that runs Cortex. Setup puts the real paths here. */
const COMMAND = ["cortex"];
const MAX_TEXT_BYTES = 2_000_000;
/** A session's first prompt may have to start the runtime. */
const FIRST_PROMPT_MS = 8000;

const isText = ({ type }: Block): boolean => type === "text";
const textOf = (content: string | Block[] = ""): string =>
  clipMiddleUnredacted(
    (typeof content === "string" ? [content] : content.filter(isText).map(({ text }) => text)).join("\n"),
    MAX_TEXT_BYTES,
  );

const hidden = (content: string): CustomMessage => ({ customType: "cortex", content, display: false });
const toolOf = ({ toolCallId: id, toolName: name, input: args }: Events["tool_call"]) => ({ id, name, args });

function sessionOf(context: Context): Payload["session"] {
  const { cwd, model, sessionManager } = context;
  const usage = context.getContextUsage();
  return {
    id: sessionManager.getSessionId(),
    cwd,
    model: model && `${model.provider}/${model.id}`,
    transcriptPath: sessionManager.getSessionFile(),
    usage: usage && { tokens: usage.tokens ?? undefined, limit: usage.contextWindow },
  };
}

/** pi runs this again for each session. */
export default function cortex(pi: Api): void {
  if (isDisabled(process.env)) {
    pi.on("input", (_event, { sessionManager }) => leaveOut({ sessionID: sessionManager.getSessionId() }));
    return;
  }
  let ui: Context["ui"] | undefined;
  let [prompted, opened, continued] = [false, false, false];
  let lastReply = "";
  /** What the model is to be told with the prompt that is on its way. */
  let waiting: string[] = [];

  const show = ({ message, level = "info" }: Notice): void => {
    if (ui) ui.notify(message, level);
    else if (level !== "info") process.stderr.write(`${message}\n`);
  };
  const link = new Link<Payload, Reply>("pi", COMMAND, show);

  /** pi refuses a tool call whose handler throws, so only a hook's own refusal may get through. */
  function on<Name extends keyof Events>(
    name: Name,
    handler: (event: Events[Name], session: Payload["session"], context: Context) => Promise<unknown>,
  ): void {
    pi.on(name, async (event, context) => {
      try {
        ui = context.hasUI ? context.ui : undefined;
        return await handler(event, sessionOf(context), context);
      } catch (error) {
        return error instanceof Blocked ? { block: true, reason: error.message } : link.report(error);
      }
    });
  }
  const tell = (text: string | undefined): void => {
    if (text) pi.sendMessage(hidden(text), { triggerTurn: false });
  };

  // This event has what the user typed, before skills and templates are expanded, and also while the agent works.
  on("input", async ({ text, source, streamingBehavior }, session, { sessionManager }) => {
    const resumes = (): boolean => sessionManager.getEntries().some(({ message }) => message?.role === "user");
    const start = opened ? undefined : resumes() ? "resume" : "startup";
    const payload: Payload = { type: "Message", session, text: textOf(text), synthetic: source === "extension", start };
    const reply = await link.prompt(payload, prompted ? PATIENCE_MS.prompt : FIRST_PROMPT_MS);
    [prompted, continued] = [true, false];
    if (!reply) return link.recover(payload);
    opened = true;
    if (reply.block) {
      show({ message: reply.block, level: "error" });
      return { action: "handled" };
    }
    if (streamingBehavior) tell(reply.text);
    else if (reply.text) waiting.push(reply.text);
  });

  on("before_agent_start", async () => {
    const text = waiting.join("\n\n");
    waiting = [];
    return text ? { message: hidden(text) } : undefined;
  });

  on("tool_call", async (event, session) => {
    const reply = await link.guard({ type: "PreToolUse", session, tool: toolOf(event) });
    Object.assign(event.input, reply?.args);
  });

  on("tool_result", async (event, session) => {
    const { content, isError: failed, structuredContent } = event;
    const result = { tool: toolOf(event), output: textOf(content), failed, nested: Boolean(event.parentToolCallId) };
    const { output, text } = (await link.send({ type: "PostToolUse", session, ...result })) ?? {};
    if (result.nested || (output === undefined && !text)) return undefined;
    const kept =
      output === undefined ? content : [{ type: "text", text: output }, ...content.filter((block) => !isText(block))];
    return { content: text ? [...kept, { type: "text", text }] : kept, structuredContent };
  });

  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") lastReply = textOf(message.content);
  });

  on("agent_before_settle", async (event, session) => {
    if (event.outcome !== "completed" || event.continue) return undefined;
    const payload: Payload = { type: "Stop", session, reply: lastReply, aborted: false, continued };
    const reply = await link.send(payload);
    if (!reply) link.recover(payload);
    if (!reply?.continuation) return undefined;
    continued = true;
    // Shown, so that the user sees why the agent goes on.
    const entry = { type: "custom_message", ...hidden(reply.continuation), display: true };
    return { entries: [...event.entries, entry], continue: true };
  });

  on("agent_settled", async ({ aborted }, session) => {
    if (aborted) await link.send({ type: "Stop", session, reply: "", aborted, continued });
  });

  on("session_before_compact", async ({ reason }, session) => {
    await link.send({ type: "PreCompact", session, trigger: reason === "manual" ? reason : "auto" });
  });

  on("session_compact", async (_event, session) => tell((await link.send({ type: "PostCompact", session }))?.text));

  on("session_shutdown", async ({ reason }, session) => {
    if (opened && reason !== "reload") await link.send({ type: "SessionEnd", session, reason });
  });
}
