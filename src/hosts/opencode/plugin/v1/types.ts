// What the plugin uses of OpenCode 1. Its data has the SDK's types. The published types of the client and of the hooks
// lack fields that 1.19.5 has and the plugin needs, such as `variant` and `jsonSchema`, so those are declared here.
import type { Agent, Config, Event, Message, Model, Part, Session, UserMessage } from "@opencode-ai/sdk/v2/types";
import type { PermissionRequest } from "../../extension.js";
import type { Fields, Item } from "../content.js";

export type Entry = { info: Message; parts: Part[] };
export type Failure = {
  name?: string;
  data?: { message?: string; statusCode?: number; responseHeaders?: Record<string, string> };
};
export type ToolDefinition = { description: string; jsonSchema?: object };
export type ToolContext = { sessionID: string; abort: AbortSignal; ask(request: PermissionRequest): Promise<void> };
export type SessionCalls = { get: Session; create: Session; messages: Entry[] } & Record<
  "prompt" | "abort" | "summarize",
  unknown
>;
type Answer<T> = Promise<{ data: T; error?: Failure & { message?: string } }>;
type InSession = { sessionID: string };
type Call = InSession & { tool: string; callID: string };

export interface Client {
  session: {
    [M in keyof SessionCalls]: (request: { path: { id?: string }; body?: object }) => Answer<SessionCalls[M]>;
  };
  app: { agents(): Answer<Agent[]> };
  tui: { showToast(request: { body: object }): Answer<unknown> };
  mcp?: { status(): Answer<unknown> };
  _client: { patch(request: { url: string; body: Part }): Answer<unknown> };
}

/** A built-in tool's result has `output` and `attachments`; an MCP tool's has `content`. */
export interface Result {
  output?: string;
  attachments?: Item[];
  content?: Item[];
  metadata?: { exit?: number | null; sessionId?: string; background?: boolean };
}

/** A hook changes what the host does by changing its last argument. */
export interface Hooks {
  config(config: Config): Promise<void>;
  event(input: { event: Event }): Promise<void>;
  dispose(): Promise<void>;
  "chat.message"(input: InSession, output: { message: UserMessage; parts: Part[] }): Promise<void>;
  "chat.params"(
    input: InSession & { agent: string; model: Model },
    output: {
      temperature?: number;
      topP?: number;
      maxOutputTokens?: number;
      options: Fields & { reasoningEffort?: string };
    },
  ): Promise<void>;
  "tool.definition"(input: { toolID: string }, output: ToolDefinition): Promise<void>;
  "tool.execute.before"(input: Call, output: { args: Fields }): Promise<void>;
  "tool.execute.after"(input: Call & { args: Fields }, output?: Result): Promise<void>;
  "experimental.session.compacting"(input: InSession, output: { context: string[] }): Promise<void>;
  "experimental.chat.messages.transform"(input: unknown, output: { messages: Entry[] }): Promise<void>;
}
