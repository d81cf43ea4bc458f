import { COMMANDS, parseCommand } from "../../pipeline/commands.js";
import { type EffectAt, notice } from "../../pipeline/effects.js";
import type { Hook, HookContext } from "../../pipeline/hook.js";
import { isFromUser } from "../../pipeline/session/prompt.js";
import { CortexError } from "../../system/errors.js";
import { clipBytes } from "../../text/clip.js";
import { fillTemplate, findTemplate, hasCommands } from "./templates.js";

async function expand(
  name: string,
  args: string,
  session: string,
  context: HookContext,
): Promise<EffectAt<"Message">[]> {
  const template = findTemplate(name, context);
  if (!template) return [];
  const whole = `The user's /${name} stands for these instructions, from ${template.file}:\n\n${await fillTemplate(template, args, session, context)}`;
  const cut = "\n[Cut here. Read the rest in that file before you start.]";
  const room = context.config.injection.max_bytes;
  const text = Buffer.byteLength(whole) <= room ? whole : clipBytes(whole, room - cut.length) + cut;
  const inject = { type: "inject", priority: "critical", text } as const;
  if (template.trusted || !hasCommands(template)) return [inject];
  return [inject, notice(`the commands in ${template.file} do not run until you run "cortex trust".`, "warning")];
}

export const autoSlashCommand: Hook = {
  name: "auto-slash-command",
  tier: "skill",
  summary:
    "Expands a prompt that starts with `/name` from the skill or command file of that name. A project's own run nothing until `cortex trust`.",
  needs: ["Message:inject"],
  standsDown: ({ native }) => native.slashCommands && "the host expands skills and commands itself",
  limits: ({ caveats }) => caveats.commands,
  timeoutMs: 25_000,
  on: {
    Message(event, context) {
      const command = isFromUser(event) && !event.expanded ? parseCommand(event.text) : undefined;
      if (!command) return;
      // The user's own /handoff or /remember comes before Cortex's.
      if (command.memory ? command.prefixed : COMMANDS.some(({ name }) => name === command.name)) return;
      return expand(command.name, command.args, event.session.id, context).catch((error) => {
        if (!(error instanceof CortexError)) throw error;
        return notice(`/${command.name} failed: ${error.message}`, "error");
      });
    },
  },
};
