// What the plugin uses of OpenCode 2.2.5, whose own types would bring in most of the host. The end-to-end tests check these.
import type { Fields, Item, Limit, ProviderMetadata, Tokens } from "../content.js";

export type ModelRef = { providerID: string; id: string; variant?: string };
export type Rule = { action: string; resource: string; effect: string };
export type Part = Item & {
  id?: string;
  name?: string;
  result?: object;
  encrypted?: string;
  providerMetadata?: ProviderMetadata;
};
export type Message = { id?: string; role: string; content: Part[]; metadata?: { cortexText?: string } };
export type ToolContext = InSession & { agent: string; messageID: string; id: string; signal: AbortSignal };
export type Call = InSession & { agent: string; tool: string; id: string; input?: Fields };
export type ModelInfo = ModelRef & {
  family?: string;
  capabilities: object;
  limit: Limit;
  settings?: Fields;
  variants?: Variant[];
};
export type Command = InSession & { prompt: { text: string }; delivery: unknown };
type Variant = { id: string; settings?: Fields };
type InSession = { sessionID: string };
type Request = InSession & { messages: Message[] };
type Session = {
  id: string;
  parentID?: string;
  agent?: string;
  model?: ModelRef;
  outcome?: string;
  permissions?: Rule[];
};
type Stored = { type: string; text?: string; content?: Part[]; error?: { message: string } };
type Result = {
  content?: string | Item[];
  metadata?: { exit?: number | null; sessionID?: string; sessionId?: string };
};
type List<T> = { list(): Promise<{ data: T[] }> };
type Editable<Editor> = { transform(edit: (editor: Editor) => void): Promise<unknown> };
export type Verb = "synthetic" | "prompt" | "switchModel" | "switchAgent" | "compact" | "interrupt" | "wait";
type Hookable<Events> = {
  hook<N extends keyof Events>(name: N, hook: (event: Events[N]) => Promise<void>): Promise<unknown>;
};

/** Each field of `data` comes only with some types of event. */
export interface HostEvent {
  type: string;
  data?: Partial<
    InSession & { tokens: Tokens; form: InSession & { title: string }; action: string; resources: string[] }
  >;
}

/** A hook changes what the host does by changing its event. */
export interface SessionHooks {
  prompt: InSession & { messageID: string; prompt: { text: string }; metadata?: Fields };
  context: Request & {
    agent: string;
    model: ModelRef;
    options: Fields & { temperature?: number; topP?: number; maxTokens?: number; reasoningEffort?: string };
    tools: Record<string, { description: string }>;
  };
  compaction: Request;
  retry: InSession & {
    agent: string;
    error: { type: string; message: string; status?: number; retryAfterMs?: number };
    decision: { retry: boolean; delay?: number };
  };
  "experimental.idle": InSession;
}

export type ToolHooks = {
  "execute.before": Call;
  "execute.after": Call & { result?: Result; error?: { message: string } };
};

export interface Host {
  location: { directory: string };
  session: Hookable<SessionHooks> &
    Record<Verb, (request: InSession & Fields) => Promise<unknown>> & {
      get(request: InSession): Promise<Session>;
      create(request: Fields): Promise<Session>;
      context(request: InSession): Promise<Stored[]>;
    };
  tool: Hookable<ToolHooks> &
    Editable<{
      get(name: string): { execute(input: Fields, call: ToolContext): Promise<Result> };
      add(tool: Fields): void;
      remove(name: string): void;
    }>;
  agent: List<{ id: string; model?: ModelRef }> &
    Editable<{ update(name: string, edit: (agent: { permissions: Rule[] }) => void): void }>;
  command: Editable<{ add(command: Fields): void }>;
  model: List<ModelInfo> & { default(): Promise<{ data?: ModelRef }> };
  mcp: List<{ name: string }>;
  permission: { assert(request: Fields): Promise<unknown> };
  storage: { get(key: string): Promise<string | undefined> } & Record<
    "set" | "remove",
    (key: string, value?: string) => Promise<unknown>
  >;
  event: { subscribe(options: { signal: AbortSignal }): AsyncIterable<HostEvent> };
}
