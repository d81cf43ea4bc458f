import { Argument } from "commander";
import type { CommandGroup } from "../command.js";

export const completionCommands: CommandGroup = (program) => {
  program
    .command("completion")
    .description("print the script that completes cortex's commands in a shell")
    .addArgument(new Argument("<shell>").choices(["bash", "zsh", "fish"]))
    .examples(
      'eval "$(cortex completion bash)"   # in ~/.bashrc',
      'eval "$(cortex completion zsh)"    # in ~/.zshrc, after compinit',
      "cortex completion fish > ~/.config/fish/completions/cortex.fish",
    )
    .run(async (_cli, shell: "bash" | "zsh" | "fish") => {
      const script = (await import("../completion.js")).completionScript(program, shell);
      return { json: { shell, script }, text: script };
    });
};
