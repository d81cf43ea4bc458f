import { Argument } from "commander";
import type { HostSetup } from "../../hosts/host.js";
import { isSetUp, planInstall, planRemoval } from "../../hosts/originals.js";
import { applyEdits, type FileOutcome, previewEdits } from "../../hosts/setup/file-edits.js";
import { HOST_SETUPS, setupContext } from "../../hosts/setups.js";
import { CortexError } from "../../system/errors.js";
import { action, type Cli, type CommandGroup, examples, table } from "../action.js";

export interface SetupOptions {
  dryRun?: boolean;
  remove?: boolean;
  todos: boolean;
}

export interface SetupResult {
  files: FileOutcome[];
  notes: string[];
}

/** Plans for every host before it writes for any. */
export function setUpHosts(
  cli: Cli,
  hosts: readonly HostSetup[],
  { dryRun, remove, todos }: SetupOptions,
): SetupResult {
  const context = setupContext(cli.env, undefined, todos);
  const plans = hosts.map((host) => (remove ? planRemoval : planInstall)(host, context));
  const edits = plans.flatMap((plan) => plan.edits);
  const files = dryRun ? previewEdits(edits) : applyEdits(edits, cli.paths.userHome);
  if (!dryRun) for (const plan of plans) plan.finish();
  return { files, notes: plans.flatMap((plan) => plan.notes) };
}

export function describeSetup({ files, notes }: SetupResult, dryRun = false): string {
  const changed = files.filter((file) => file.action !== "unchanged");
  const rows = changed.map(({ action, path }) => [dryRun ? `would ${action}` : `${action}d`, path]);
  return [changed.length > 0 ? table(rows) : "Nothing to change.", ...notes].join("\n");
}

export const setupCommands: CommandGroup = (program) => {
  const names = HOST_SETUPS.map((host) => host.name);
  program
    .command("setup")
    .description("connect a host to Cortex")
    .addArgument(new Argument("[hosts...]").choices(names))
    .option("--dry-run", "show what would change")
    .option("--remove", "undo it; without a host, for all of them")
    .option("--no-todos", "leave the host's todo tools as they are")
    .addHelpText(
      "after",
      examples("cortex setup claude-code", "cortex setup opencode codex --dry-run", "cortex setup --remove"),
    )
    .action(
      action(async (cli, chosen: string[], options: SetupOptions) => {
        if (chosen.length === 0 && !options.remove)
          throw new CortexError("invalid_request", `name a host: ${names.join(", ")}`);
        const hosts = HOST_SETUPS.filter((host) =>
          chosen.length === 0 ? isSetUp(host, setupContext(cli.env)) : chosen.includes(host.name),
        );
        const result = setUpHosts(cli, hosts, options);
        return { json: result, text: describeSetup(result, options.dryRun) };
      }),
    );
};
