import { commandsOf, languagesOf } from "../../pipeline/call-files.js";
import type { EffectAt } from "../../pipeline/effects.js";
import type { Hook } from "../../pipeline/hook.js";
import type { SimpleCommand } from "../../shell/parse.js";
import { leadingOptions } from "../../shell/wrappers.js";

// A statement of its own, so that the host's permission rules still see each command as the model wrote it.
// No `CI`: it would change what the builds and installs in the same line do.
const PREFIX =
  "export GIT_EDITOR=true GIT_SEQUENCE_EDITOR=true GIT_MERGE_AUTOEDIT=no GIT_PAGER=cat GIT_TERMINAL_PROMPT=0 " +
  "GCM_INTERACTIVE=never EDITOR=true VISUAL=true PAGER=cat; ";
const NO_EXPORT = /(csh|pwsh|powershell|cmd)(\.exe)?$/i;
const FULL_SCREEN = new Set("vi vim nvim nano pico emacs less more most htop".split(" "));
const BATCH_MODE = /^(--version|--help|--batch|--headless|-es)$/;
const ASKING_GIT =
  /^((add|checkout|commit|reset|restore|stash) (.* )?(-p|--patch)|(add|clean|rebase) (.* )?(-i|--interactive))( |$)/;

/** A command as the model wrote it. */
export const withoutEnvPrefix = (command: string): string =>
  command.startsWith(PREFIX) ? command.slice(PREFIX.length) : command;

/** What to call a command that waits for a person, or `undefined` for any other. */
function waitsForKeys({ program = "", argv, captured, assignments }: SimpleCommand): string | undefined {
  if (FULL_SCREEN.has(program)) return captured || argv.some(({ text }) => BATCH_MODE.test(text)) ? undefined : program;
  if (program !== "git" || assignments.some(({ name }) => name === "GIT_SEQUENCE_EDITOR")) return undefined;
  const words = leadingOptions(argv.slice(1), "-C -c").rest.map(({ text }) => (/\s/.test(text) ? "text" : text));
  return ASKING_GIT.test(words.slice(0, 20).join(" ")) ? `interactive git ${words[0]}` : undefined;
}

export const nonInteractiveEnv: Hook = {
  name: "non-interactive-env",
  tier: "core",
  profile: "strict",
  summary:
    "Turns off editors, pagers and password prompts for commands that run `git`, and warns of programs that wait for a keyboard.",
  stage: "rewrite",
  needs: ["PreToolUse"],
  limits: ({ traits }) =>
    !traits.commandPrefixSafe &&
    "it only warns, because your permission rules would judge a command with a prefix differently",
  on: {
    PreToolUse({ call, session }, { can, env, host }) {
      if (call.kind !== "shell") return;
      const commands = commandsOf(call, session);
      const effects: EffectAt<"PreToolUse">[] = commands
        .flatMap((command) => waitsForKeys(command) ?? [])
        .map((name) => ({
          type: "inject",
          text: `Nobody can type into this shell, so ${name} will hang or do nothing. Use a form that asks no questions.`,
          once: `interactive:${name}`,
        }));
      const exports = !NO_EXPORT.test(env.SHELL ?? "") && !languagesOf(call).includes("powershell");
      const rewrites = can("rewriteInput") && host.traits.commandPrefixSafe && exports;
      if (rewrites && commands.some(({ program }) => program === "git") && !call.command.startsWith(PREFIX)) {
        effects.push({ type: "rewriteInput", patch: { command: PREFIX + call.command } });
      }
      return effects;
    },
  },
};
