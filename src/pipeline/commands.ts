// The slash commands that hooks answer. Each host's plugin installs this list, and a command arrives as a `Message`.

export interface Command {
  name: string;
  description: string;
  argumentHint?: string;
}

const LOOP_ARGUMENTS = "TASK [--max-iterations=N] [--completion-promise=TEXT]";

const MEMORY_COMMANDS = [
  { name: "remember", description: "Keep this in Cortex's memory", argumentHint: "TEXT" },
  { name: "forget", description: "Hide what Cortex remembers about this", argumentHint: "TEXT" },
  { name: "recall", description: "Ask what Cortex remembers about this", argumentHint: "QUERY" },
  { name: "handoff", description: "Leave this work for another session or host", argumentHint: "[NEXT STEP]" },
] as const;

export type MemoryCommand = (typeof MEMORY_COMMANDS)[number]["name"];

/** A host that has one of these names itself installs it as `cortex:NAME` or `cortex-NAME`, which mean the same. */
export const COMMANDS: readonly Command[] = [
  ...MEMORY_COMMANDS,
  { name: "ralph-loop", description: "Keep working on a task until it is done", argumentHint: LOOP_ARGUMENTS },
  {
    name: "ulw-loop",
    description: "Keep working on a task in ultrawork mode until it is done and verified",
    argumentHint: LOOP_ARGUMENTS,
  },
  { name: "cancel-ralph", description: "End the running loop" },
  { name: "stop-continuation", description: "Stop every automatic continuation in this session" },
  { name: "start-work", description: "Carry out a plan", argumentHint: "[PLAN]" },
];

/** What a host should expand a command to, so that its hook finds it in the prompt. */
export const commandTemplate = (name: string): string => `/${name} $ARGUMENTS`;

const INVOCATION = /^\s*([/$])(cortex[:-])?([\w][\w:.-]*)(?:\s+|$)/i;

export interface Invocation {
  /** In lower case, without Cortex's prefix. */
  name: string;
  args: string;
  /** The name again, if it is one of the commands about memory. */
  memory?: MemoryCommand;
  /** It was typed with Cortex's prefix, so it cannot mean a command of the user's own. */
  prefixed?: true;
}

/**
 * The command that a prompt starts with. Codex's prompt refuses an unknown `/name`, so the commands above may also be
 * written `$name`.
 */
export function parseCommand(text: string): Invocation | undefined {
  const [whole, sign, prefix = "", typed = ""] = INVOCATION.exec(text) ?? [];
  const name = typed.toLowerCase();
  const ours = COMMANDS.some((command) => command.name === name);
  if (!whole || (sign === "$" && !ours)) return undefined;
  const args = text.slice(whole.length).trim();
  if (!ours && prefix.endsWith("-")) return { name: `cortex-${name}`, args };
  const memory = MEMORY_COMMANDS.find((command) => command.name === name)?.name;
  return { name, args, ...(memory && { memory }), ...(memory && prefix !== "" && { prefixed: true }) };
}
