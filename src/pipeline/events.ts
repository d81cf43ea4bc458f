// What a hook can see. Host adapters translate their payloads into these, and every field is plain JSON.
import type { Effort, ModelFacts } from "../model/model-facts.js";

/** As `cortex hooks list` shows it. */
export type HostName = string;

export type { Effort };

/** Where an event happened. Optional fields are absent when the host does not tell. */
export interface Session {
  host: HostName;
  /** The conversation that the user is in, also for events of its sub-agents. */
  id: string;
  /** Set on a sub-agent's events: its id. A sub-agent has hook state of its own. */
  subagent?: string;
  /** The agent's name without any plugin prefix, such as `build` or `explore`. */
  agent?: string;
  /** Absolute working directory. */
  cwd: string;
  /** `provider/model`, or the bare model where the host has no providers. */
  model?: string;
  /** Tokens in the context window at the last reply, and the window's size. */
  usage?: { tokens?: number; limit?: number };
  permissionMode?: string;
  transcriptPath?: string;
  /** On hosts that let Cortex replace the edit tool: whether this agent really has the one that takes anchors. */
  anchoredEdit?: boolean;
}

export interface Todo {
  id?: string;
  text: string;
  status: "pending" | "in_progress" | "completed" | "cancelled" | "blocked";
}

export interface FileChange {
  /** Absolute, with symbolic links not yet resolved. */
  path: string;
  /** `write` replaces or creates the whole file. */
  op: "write" | "modify" | "delete";
  /** The absolute new path, when the change also moves the file. */
  movedTo?: string;
  /** The text that each edit replaces and what it puts there. A `write` has one, with an empty `before`. */
  edits: { before: string; after: string }[];
  /** After the call, on a host that tells: the same in whole lines, and for a `write` only the lines that changed. */
  applied?: FileChange["edits"];
  /** After the call, on a host that tells: the functions and types around the edits. */
  within?: string[];
}

export interface Question {
  question: string;
  options: { label: string; description?: string }[];
}

/** A tool call by what it does, whatever the host names the tool. */
export type ToolAction =
  | { kind: "read"; path: string; offset?: number; limit?: number }
  /** Any write, edit or patch. */
  | { kind: "change"; changes: FileChange[] }
  /** `cwd` is absolute, and set when the call names a folder of its own. `language` is set where the tool has only one. */
  | { kind: "shell"; command: string; cwd?: string; language?: "bash" | "powershell" }
  | { kind: "search"; tool: "grep" | "glob"; pattern: string; path?: string }
  | { kind: "fetch"; url: string }
  /** Starts or resumes a sub-agent. */
  | { kind: "task"; prompt: string; agent?: string; description?: string; model?: string; background?: boolean }
  /** Writes the todo list; the result arrives as a `Todos` event. */
  | { kind: "todo" }
  | { kind: "question"; questions: Question[] }
  | { kind: "mcp"; server: string; tool: string }
  | { kind: "other" };

export type ToolCall = ToolAction & {
  id: string;
  /** The host's name for the tool, and the arguments that the model gave. Prefer the neutral fields. */
  name: string;
  args: Record<string, unknown>;
};

export interface Image {
  mime: string;
  base64: string;
}

/** The outline of one message that is about to be sent to the model. */
export interface OutgoingMessage {
  id: string;
  role: "user" | "assistant";
  parts: (
    | { type: "text" | "other" }
    | { type: "thinking"; signed: boolean }
    | { type: "tool"; callId: string; answered: boolean }
  )[];
}

export interface EventPayloads {
  /** A conversation or a sub-agent begins, or goes on after a restart. */
  SessionStart: { source: "startup" | "resume" | "clear" };
  /** A prompt is about to be sent. It is `synthetic` when Cortex or the host wrote it rather than the user. */
  Message: {
    text: string;
    id?: string;
    synthetic?: boolean;
    effort?: Effort;
    /** The text is a `/name` that the host has itself replaced with a skill or a command. */
    expanded?: boolean;
  };
  PreToolUse: { call: ToolCall };
  /** Also fires when the tool failed, with its error as `output`. */
  PostToolUse: {
    call: ToolCall;
    output: string;
    failed: boolean;
    exitCode?: number;
    images?: Image[];
    /** On a host whose calls have no id of their own: what tells this run from others of the same call. */
    occurrence?: string;
    /** After a `task`: the sub-agent that ran it. */
    subagent?: string;
  };
  /** The host is about to describe one of its tools to the model. */
  ToolDefinition: { kind: ToolAction["kind"]; name: string; description: string };
  /** The todo list changed: to `todos` as a whole, or by one item of which only some fields may be given. */
  Todos: { todos: Todo[] } | { item: Partial<Todo> & { id: string }; deleted?: boolean };
  /** A request is about to go to the model. */
  Params: {
    effort?: Effort;
    temperature?: number;
    topP?: number;
    maxOutputTokens?: number;
    /** What the host's own provider data says of the model. */
    reported?: ModelFacts;
    /** Set by a host whose `Message` names no model: this is the first request of a turn. */
    opensTurn?: boolean;
  };
  /** The history that is about to go to the model. */
  Transform: { messages: OutgoingMessage[] };
  /** A request to the model failed. `retrying` means that the host will try again by itself. */
  ModelError: {
    message: string;
    name?: string;
    status?: number;
    retryAfterMs?: number;
    retrying: boolean;
    /** The turn has already ended, and no effect can save it. */
    final?: boolean;
  };
  /** The agent waits for the user in mid-turn. */
  Attention: { reason: "permission" | "question"; message: string };
  /** The agent, or a sub-agent, is about to end its turn. */
  Stop: {
    reply: string;
    /** The user interrupted the turn. */
    aborted?: boolean;
    /** This turn was itself started by a `continue`. */
    continued?: boolean;
    /** Sub-agents and commands that still run in the background. */
    backgroundTasks?: number;
  };
  /** The history is about to be summarised. What is injected here goes to the summariser. */
  PreCompact: { trigger?: "auto" | "manual" };
  /** The history was summarised. What is injected here reaches the next request. */
  PostCompact: Record<never, never>;
  /** The conversation, or a sub-agent, is over. A host that is killed never sends it. */
  SessionEnd: { reason?: string };
}

/** A finished tool call. */
export type ToolResult = EventPayloads["PostToolUse"];

// biome-ignore format: a list of words
export const EVENT_NAMES = [
  "SessionStart", "Message", "PreToolUse", "PostToolUse", "ToolDefinition", "Todos", "Params", "Transform",
  "ModelError", "Attention", "Stop", "PreCompact", "PostCompact", "SessionEnd",
] as const satisfies (keyof EventPayloads)[];

export type EventName = (typeof EVENT_NAMES)[number];

export type HookEvent<N extends EventName = EventName> = {
  [K in N]: { type: K; session: Session } & EventPayloads[K];
}[N];
