// What `init` and `setup` tell the user that they agree to, from the settings as they stand.
import { capturePolicy } from "../../config/capture.js";
import type { LoadedConfig } from "../../config/load.js";
import { builtInServers } from "../../gateway/built-in.js";

const CONDUCT = {
  memory: ["only what breaks a rule that you approved", "never makes the agent continue"],
  standard: [
    "what breaks a rule that you approved, and replacing a whole file unread",
    "makes the agent continue only after a failed request or a background task, and where you ask for it: ulw, a loop, a plan or one of Cortex's agents make that session strict",
  ],
  strict: [
    "what breaks a rule that you approved, and any change to a file that is unread or has changed since",
    "makes the agent continue when it stops with open todos, or in a loop or a plan",
  ],
};

export function termsOf(settings: LoadedConfig): string {
  const { config } = settings;
  const { prompts, replies, actions } = capturePolicy(settings);
  const kept = [prompts && "your prompts", replies && "final replies", actions && "commands and edits"].filter(Boolean);
  const where = config.sync.url
    ? "on this machine, and for the scopes in sync.scopes on your team's server"
    : "on this machine";
  const [blocks, continues] = CONDUCT[config.profile];
  const outside = Object.entries(builtInServers(config, {}))
    .filter(([name]) => !config.disabled_mcps.includes(name))
    .map(([name, { url }]) => `${name} (${new URL(url).host})`);
  const shared = config.claude_code.hooks && config.profile !== "memory" ? "hooks and MCP servers" : "MCP servers";
  return [
    `With the ${config.profile} profile (set "profile" to memory, standard or strict), Cortex:`,
    kept.length > 0 ? `- captures ${kept.join(", ")}, with secrets redacted, ${where}` : "- captures nothing",
    `- may block ${blocks}`,
    `- ${continues}`,
    `- brings your Claude Code ${shared} to your other hosts`,
    outside.length > 0
      ? `- offers the model these outside servers, which see what it asks them: ${outside.join(", ")}`
      : "- offers the model no outside server",
  ].join("\n");
}
