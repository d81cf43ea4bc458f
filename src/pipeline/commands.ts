// The slash commands that hooks answer. Each host's plugin installs this list, and a command arrives as a `Message`.

export interface Command {
  name: string;
  description: string;
  argumentHint?: string;
}

const LOOP_ARGUMENTS = "TASK [--max-iterations=N] [--completion-promise=TEXT]";

export const COMMANDS: readonly Command[] = [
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

const INVOCATION = /^\s*([/$])(?:cortex:)?([\w][\w:.-]*)(?:\s+|$)/i;

/**
 * The command that a prompt starts with, its name in lower case. Codex's prompt refuses an unknown `/name`, so the
 * commands above may also be written `$name`.
 */
export function parseCommand(text: string): { name: string; args: string } | undefined {
  const match = INVOCATION.exec(text);
  const name = match?.[2]?.toLowerCase();
  if (!match || !name || (match[1] === "$" && !COMMANDS.some((command) => command.name === name))) return undefined;
  return { name, args: text.slice(match[0].length).trim() };
}
