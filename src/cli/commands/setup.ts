import { Argument } from "commander";
import type { Host } from "../../hosts/host.js";
import { HOSTS } from "../../hosts/registry.js";
import type { FileOutcome } from "../../hosts/setup/file-edits.js";
import { CortexError } from "../../system/errors.js";
import { type Cli, type CommandGroup, table } from "../command.js";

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
export async function setUpHosts(
  cli: Cli,
  hosts: readonly Host[],
  { dryRun, remove, todos }: SetupOptions,
): Promise<SetupResult> {
  const { setupContext } = await import("../../hosts/setup/context.js");
  const { previewEdits } = await import("../../hosts/setup/file-edits.js");
  const { applyPlans, planInstall, planRemoval } = await import("../../hosts/setup/plan.js");
  const context = setupContext(cli.env, undefined, todos);
  const setups = await Promise.all(hosts.map((host) => host.setup()));
  const plans = setups.map((setup) => (remove ? planRemoval : planInstall)(setup, context));
  const files = dryRun ? previewEdits(plans.flatMap((plan) => plan.edits)) : applyPlans(plans, cli.paths.userHome);
  return { files, notes: plans.flatMap((plan) => plan.notes) };
}

/** What the user agrees to by connecting a host. */
export async function describeTerms({ env }: Cli): Promise<string> {
  const { loadConfig } = await import("../../config/load.js");
  const { termsOf } = await import("../../hosts/setup/terms.js");
  return termsOf(loadConfig(env));
}

export function describeSetup({ files, notes }: SetupResult, dryRun = false): string {
  const changed = files.filter((file) => file.action !== "unchanged");
  const rows = changed.map(({ action, path }) => [dryRun ? `would ${action}` : `${action}d`, path]);
  return [changed.length > 0 ? table(rows) : "Nothing to change.", ...notes].join("\n");
}

async function describeMcpSetup(
  { env }: Cli,
  chosen: string[],
  { remove }: SetupOptions,
): Promise<{ json: object; text: string }> {
  if (chosen.length > 1) throw new CortexError("invalid_request", 'run "cortex setup mcp" by itself');
  const note = 'Setup wrote no file for an MCP client. Delete the entry "cortex" from that client\'s settings.';
  if (remove) return { json: { files: [], notes: [note] }, text: note };
  const { setupContext } = await import("../../hosts/setup/context.js");
  return (await import("../../hosts/setup/other-clients.js")).mcpSetup(setupContext(env));
}

export const setupCommands: CommandGroup = (program) => {
  const names = HOSTS.map((host) => host.name);
  program
    .command("setup")
    .description("connect a host to Cortex; mcp prints the entry for any other MCP client")
    .addArgument(new Argument("[hosts...]").choices([...names, "mcp"]))
    .option("--dry-run", "show what would change")
    .option("--remove", "undo it; without a host, for all of them")
    .option("--no-todos", "leave the host's todo tools as they are")
    .examples(
      `cortex setup ${names[0]}`,
      `cortex setup ${names[2]} ${names[1]} --dry-run`,
      "cortex setup mcp",
      "cortex setup --remove",
    )
    .run(async (cli, chosen: string[], options: SetupOptions) => {
      if (chosen.length === 0 && !options.remove)
        throw new CortexError("invalid_request", `name a host: ${names.join(", ")}`);
      if (chosen.includes("mcp")) return describeMcpSetup(cli, chosen, options);
      const hosts = HOSTS.filter((host) => chosen.length === 0 || chosen.includes(host.name));
      const result = await setUpHosts(cli, hosts, options);
      const text = describeSetup(result, options.dryRun);
      if (options.remove) return { json: result, text };
      const terms = await describeTerms(cli);
      return { json: { ...result, terms }, text: `${text}\n\n${terms}` };
    });
};
