import { VERSION } from "../config/package.js";
import { CliCommand } from "./command.js";

/** The program with its global options, and no command yet. */
export function bareProgram(): CliCommand {
  return new CliCommand("cortex")
    .description("The context runtime for coding agents: shared memory, enforced hooks and MCP servers on demand.")
    .version(VERSION)
    .option("--scope <id>", "use this scope in place of the folder's")
    .option("--json", "print one JSON value")
    .configureHelp({ showGlobalOptions: true })
    .exitOverride()
    .examples(
      "cortex init",
      'cortex save "Package manager" "We use pnpm, not npm" --type decision',
      'cortex search "package manager"',
      "cortex doctor",
    );
}
