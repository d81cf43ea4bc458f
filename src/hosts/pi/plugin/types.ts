// The part of pi's extension API that Cortex uses.

export interface Block {
  type: string;
  text?: string;
}

export interface CustomMessage {
  customType: string;
  content: string;
  display: boolean;
}

export interface Context {
  cwd: string;
  hasUI: boolean;
  model?: { provider: string; id: string };
  ui: { notify(message: string, level?: "info" | "warning" | "error"): void };
  sessionManager: {
    getSessionId(): string;
    getSessionFile(): string | undefined;
    getEntries(): { type: string; message?: { role: string } }[];
  };
  getContextUsage(): { tokens: number | null; contextWindow: number } | undefined;
}

interface ToolEvent {
  toolName: string;
  toolCallId: string;
  parentToolCallId?: string;
  input: Record<string, unknown>;
}

export interface Events {
  input: { text: string; source: string; streamingBehavior?: string };
  before_agent_start: object;
  tool_call: ToolEvent;
  tool_result: ToolEvent & { content: Block[]; isError: boolean; structuredContent?: unknown };
  message_end: { message: { role: string; content?: string | Block[] } };
  agent_before_settle: { outcome: string; entries: object[]; continue: boolean };
  agent_settled: { aborted: boolean };
  session_before_compact: { reason: string };
  session_compact: object;
  session_shutdown: { reason: string };
}

export interface Api {
  on<Name extends keyof Events>(name: Name, handler: (event: Events[Name], context: Context) => unknown): void;
  sendMessage(message: CustomMessage, options: { triggerTurn: boolean }): void;
}
