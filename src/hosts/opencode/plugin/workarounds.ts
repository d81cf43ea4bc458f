// Where the plugin relies on how OpenCode behaves, and not on what it documents. Each entry names the version on which
// it was last seen to be needed: check them when a new one comes out.
import type { Part, SessionStatus, TextPart } from "@opencode-ai/sdk/v2/types";
import type { Notice } from "../../../plugin-kit/link.js";
import type { Thread1 } from "./v1/thread.js";
import type { Client, Entry, ToolDefinition } from "./v1/types.js";
import type { Host } from "./v2/types.js";

/** 1.19.5: nothing tells a plugin that it runs under `opencode run`, which has no toasts and exits after one turn. */
export const isHeadless = (): boolean =>
  process.argv.includes("run") && !process.argv.some((word) => /^(-i|--interactive|--mini)$/.test(word));

/**
 * 1.19.5: `opencode run` exits when it sees its session go idle, which leaves no time to continue or to recover.
 * It reads the same event object after the plugin does, so while a stop is being handled the event is made to say busy.
 */
export function hideIdle(thread: Thread1, status: SessionStatus): void {
  if (!isHeadless() || thread.root !== thread.id) return;
  thread.idleHidden = thread.pending > 0;
  if (thread.idleHidden) status.type = "busy";
}

/** 1.19.5: makes up for `hideIdle`. Aborting a session that is not running does nothing but announce that it is idle. */
export async function announceIdle(thread: Thread1): Promise<void> {
  const { link } = thread.instance;
  const isQuiet = (): boolean =>
    thread.idleHidden && !thread.pending && !thread.busy && thread.busyBelow().length === 0;
  if (!isQuiet()) return;
  // A background sub-agent that has just finished is about to wake its parent, or to make room for the next.
  if ((await link.send({ event: "AtWork", conversation: thread.id }))?.atWork) {
    return void setTimeout(() => void announceIdle(thread), 100);
  }
  if (!isQuiet()) return;
  thread.idleHidden = false;
  link.later(thread.api("abort"));
}

/** 1.19.5: `opencode run` fails for any error that it saw, even one that the turn got over. */
export function forgiveErrors(thread: Thread1 | undefined): void {
  if (isHeadless() && thread?.recovered && thread.finished) process.exitCode = 0;
}

/** 1.19.5: MCP servers, Cortex's among them, would start only once the first request is waiting for their tools. */
export const startMcpServers = (client: Client): void => void client.mcp?.status().catch(() => undefined);

/** 1.19.5: the client that plugins get has no method for this route. */
export const savePart = (client: Client, part: Part): Promise<unknown> =>
  client._client.patch({ url: `/session/${part.sessionID}/message/${part.messageID}/part/${part.id}`, body: part });

/** 1.19.5: plugins cannot make ids. Parts are sorted by theirs, so one that extends the last part's comes right after it. */
export function appendText({ info, parts }: Entry, text: string): TextPart {
  const id = `${parts.at(-1)?.id ?? `prt_${info.id}`}c`;
  const part: TextPart = { id, sessionID: info.sessionID, messageID: info.id, type: "text", text, synthetic: true };
  parts.push(part);
  return part;
}

/** 1.19.5: a copy of OpenCode's rule for the models that get `apply_patch` in place of any tool named `edit`. */
export const getsPatchTool = (model: string): boolean => /gpt-/.test(model) && !/oss|gpt-4/.test(model);

/** 1.19.5: every argument that a plugin's tool declares is required. So it declares none, and gets its schema here. */
export function setSchema(definition: ToolDefinition, schema: object | undefined): void {
  definition.jsonSchema = schema ?? definition.jsonSchema;
}

/** 1.19.5: a tool reads arguments that are not enumerable, and the history, which the model is sent, leaves them out. */
export function addHiddenArguments(args: object, hidden: object): void {
  for (const [name, value] of Object.entries(hidden)) Object.defineProperty(args, name, { value });
}

/** 1.19.5: no hook is called after a tool that threw. Such calls are found in the history, just before the model reads it. */
export function* unreportedFailures(history: Entry[], running: Set<string>) {
  for (const part of running.size > 0 ? history.flatMap(({ parts }) => parts) : []) {
    if (part.type === "tool" && part.state.status === "error" && running.delete(part.callID))
      yield { part, state: part.state };
  }
  running.clear();
}

const TOAST_MS = 10_000;
const MAX_TOAST_LINES = 4;

/** 1.19.5: a toast replaces the one before it. So each also repeats the notices that should still be on the screen. */
export function toastStack(): (notice: Notice) => object {
  let shown: (Notice & { until: number })[] = [];
  return (notice) => {
    const now = Date.now();
    const earlier = shown.filter(({ until, message }) => until > now && message !== notice.message);
    shown = [...earlier, { ...notice, until: now + TOAST_MS }].slice(-MAX_TOAST_LINES);
    const variant = ["error", "warning"].find((level) => shown.some((each) => each.level === level)) ?? "info";
    return { message: shown.map(({ message }) => message).join("\n"), variant, duration: TOAST_MS };
  };
}

/** 2.2.5: a plugin has no toast. A notice is a message with this prefix, which the plugin keeps from the model. */
export const NOTICE = "[Cortex notice] ";

/** 2.2.5: adding a message causes a request, so call this only when one follows anyway, or when no turn is running. */
export async function postNotices(host: Host, sessionID: string, notices: Notice[]): Promise<void> {
  for (const { message } of notices.splice(0))
    await host.session.synthetic({ sessionID, text: NOTICE + message, description: message, resume: false });
}

/** 2.2.5: a call that a script of the `execute` tool makes has the script's own id, so its name is added. */
export const callIdOf = (id: string, tool: string, inScript: boolean): string => (inScript ? `${id}/${tool}` : id);

/** 2.2.5: a hook cannot give the error that ends a turn, so the message of the host's own is overwritten where it allows that. */
export const replaceMessage = (error: object, message: string): void => void Reflect.set(error, "message", message);
