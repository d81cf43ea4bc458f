// What a scripted model can be told to do, in words that mean the same on every host.

export interface TodoItem {
  text: string;
  status: "pending" | "in_progress" | "completed";
}

/** Paths are relative to the turn's folder, or absolute. Each driver turns these into its host's own tool calls. */
export type Call =
  | { tool: "shell"; command: string }
  | { tool: "read"; path: string }
  | { tool: "write"; path: string; content: string }
  /** `before` must be whole lines, since Codex edits by patch. */
  | { tool: "edit"; path: string; before: string; after: string }
  /** The whole list as it should stand afterwards. */
  | { tool: "todos"; items: TodoItem[] }
  /** Starts a sub-agent and waits for it. Script its side with `subagent(prompt, steps)`. */
  | { tool: "task"; prompt: string; agent?: string }
  | { tool: "mcp"; server: string; name: string; args: object }
  /** A tool by the host's own name. */
  | { tool: "native"; name: string; args: object };

export interface Reply {
  text?: string;
  calls?: Call[];
  /** The input tokens to report. A large number makes a host compact. */
  tokens?: number;
  /** Fails the request with this HTTP status. */
  status?: number;
  headers?: Record<string, string>;
  /** The failure's message and the provider's code for it. */
  error?: { message: string; code?: string };
}

/** One request to the model, whatever its protocol. */
export interface ModelRequest {
  model: string;
  /** All the text in it: system prompt, messages and tool results, but no tool definitions or call arguments. */
  text: string;
  system: string;
  /** `tool` is the role of a tool's result. */
  messages: { role: string; text: string }[];
  /** The text of each tool result so far, oldest first. */
  results: string[];
  tools: string[];
  effort?: string;
  /** The body as it was sent, and parsed. */
  raw: string;
  // biome-ignore lint/suspicious/noExplicitAny: tests reach into every protocol's body
  body: any;
  /** The name of the branch that answered it, or `main`. */
  branch: string;
}

/** A string is a text reply, and a `Call` a reply with that one call. */
export type Step = Answer | ((request: ModelRequest) => Answer | Promise<Answer>);
export type Answer = string | Call | Reply;

/** A script of its own for the requests that `matches` picks. The first branch that matches answers. */
export interface Branch {
  name: string;
  matches(request: ModelRequest): boolean;
  steps: Step[];
}

export const shell = (command: string): Call => ({ tool: "shell", command });
export const read = (path: string): Call => ({ tool: "read", path });
export const write = (path: string, content: string): Call => ({ tool: "write", path, content });
export const edit = (path: string, before: string, after: string): Call => ({ tool: "edit", path, before, after });
export const task = (prompt: string, agent?: string): Call => ({ tool: "task", prompt, agent });
export const mcp = (server: string, name: string, args: object = {}): Call => ({ tool: "mcp", server, name, args });
export const native = (name: string, args: object): Call => ({ tool: "native", name, args });

/** `todos({ "write the test": "completed", "fix it": "pending" })` */
export const todos = (list: Record<string, TodoItem["status"]>): Call => ({
  tool: "todos",
  items: Object.entries(list).map(([text, status]) => ({ text, status })),
});

/** Answers the sub-agent that was given `prompt`, which should be a text that appears nowhere else. */
export function subagent(prompt: string, steps: Step[]): Branch {
  // After a compaction, OpenCode 2 quotes the parent's recent calls in a user message.
  const given = ({ role, text }: ModelRequest["messages"][number]) =>
    role === "user" && text.includes(prompt) && !text.startsWith("<conversation-checkpoint>");
  return { name: prompt, matches: (request) => request.messages.some(given), steps };
}

const SUMMARY_REQUEST =
  /create a detailed summary|CONTEXT CHECKPOINT COMPACTION|anchored summary|MUST summarize the conversation|(?:the|new) <state_snapshot>|structured context checkpoint summary|concise checkpoint of the user/i;

/** Answers a host's requests to summarise the history. Claude Code may send two for one compaction. */
export function summariser(steps: Step[]): Branch {
  const matches = (request: ModelRequest) => request.messages.slice(-3).some(({ text }) => SUMMARY_REQUEST.test(text));
  return { name: "summariser", matches, steps };
}
