// What the plugin uses of OpenClaw 2026.9.6, whose own types come only with the whole host. The end-to-end test checks these.
type Route = { groupScope?: string };
type Config = { session?: Route; bindings?: { agentId?: string; session?: Route }[] };
type Call = { toolName: string; toolCallId: string };
type Handler<Event> = (event: Event, context: Context) => unknown;

export type Args = Record<string, unknown>;
export type Block = { type: string; text?: string };
export type Result = { content: Block[]; details?: { exitCode?: number | null } };

/** Each hook gets only some of these. */
export interface Context
  extends Partial<Record<"agentId" | "sessionId" | "sessionKey" | "runId" | "workspaceDir" | "trigger", string>> {
  modelProviderId?: string;
  modelId?: string;
  activeProjectKeys?: string[];
  inputProvenance?: { kind?: string };
}

interface Events {
  gateway_start: unknown;
  before_prompt_build: { prompt: string; currentUserMessage?: string | Block[] };
  before_tool_call: Call & { toolKind?: string; params: Args };
  after_tool_call: Call & { params: Args; result?: Result; error?: unknown };
  agent_end: { messages: { role: string; content: string | Block[] }[]; success: boolean };
  after_compaction: unknown;
  session_end: { sessionId: string; reason?: string };
}

export interface Api {
  config?: Config;
  pluginConfig?: { timeoutMs?: number };
  logger: { warn(message: string): void };
  runtime: {
    config?: { current?(): Config };
    agent: {
      resolveAgentWorkspaceDir(config: Config | undefined, agentId: string | undefined): string;
      session?: { getSessionEntry?(session: Context): { chatType?: string } | undefined };
    };
  };
  on<Name extends keyof Events>(name: Name, handler: Handler<Events[Name]>): void;
  registerAgentToolResultMiddleware(
    handler: Handler<Call & { args: Args; result: Result; isError?: boolean }>,
    options: object,
  ): void;
  registerTool(tools: (context: Context) => object[] | null, options: { names: string[] }): void;
}
