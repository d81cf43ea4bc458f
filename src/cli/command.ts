import { text } from "node:stream/consumers";
import { Command, InvalidArgumentError } from "commander";
import { loadConfig } from "../config/load.js";
import { type Paths, resolvePaths } from "../config/paths.js";
import type { Ledger } from "../memory/ledger.js";
import { noteProject } from "../memory/scopes.js";
import { asUser } from "../memory/user-scope.js";
import type { Cortex } from "../runtime/cortex.js";
import { type Project, Projects } from "../scope/project.js";
import type { Environment } from "../system/environment.js";
import { CortexError } from "../system/errors.js";
import { printable, printableJson } from "../text/printable.js";

/** What a command answers: `json` under `--json`, else `text`. */
export interface Output {
  json: unknown;
  text: string;
  /** Exits with 1 after printing. */
  failed?: boolean;
}

/** Adds a group of commands to the program. */
export type CommandGroup = (program: CliCommand) => void;

/** The user pressed Ctrl-C at a question. */
export class Cancelled extends CortexError {}

/** One run of a command. It opens only what the command asks for. */
export class Cli {
  readonly env: Environment = process.env;
  readonly paths: Paths = resolvePaths(this.env);
  /** A fault in the user's settings ends a command, but not one on which a host's guards depend. */
  servesHost = false;
  private opened?: Promise<Cortex>;
  private resolved?: Project;

  constructor(readonly options: { json?: boolean; scope?: string }) {}

  /** The working directory's project, with `--scope` applied. Faults in the settings are shown once. */
  project(directory = process.cwd()): Project {
    if (!this.resolved) {
      this.resolved = new Projects(this.env).open(directory, this.options.scope);
      for (const warning of this.resolved.warnings) this.progress(`warning: ${warning}`);
    }
    return this.resolved;
  }

  /** This machine's database, with the user's own scope, whether or not the runtime is up. It closes with the command. */
  async cortex(): Promise<Cortex> {
    const cortex = await this.cortexForAgents();
    return { ...cortex, ledger: asUser(cortex.ledger) };
  }

  /** The same without the user's own scope. */
  cortexForAgents(): Promise<Cortex> {
    this.opened ??= import("../runtime/cortex.js").then(async ({ openCortex, searchingThroughRuntime }) => {
      if (!this.servesHost) loadConfig(this.env);
      const cortex = await openCortex(this.env, this.servesHost ? ["read_only"] : ["read_only", "disk_full"]);
      return searchingThroughRuntime(cortex);
    });
    return this.opened;
  }

  /** The project and the database, for a command that works on the current scope. */
  async scoped(directory?: string): Promise<{ cortex: Cortex; ledger: Ledger; project: Project; scopeId: string }> {
    const project = this.project(directory);
    const cortex = await this.cortex();
    await noteProject(cortex.ledger, project).catch((error) => cortex.log.failure("scope", error));
    return { cortex, ledger: cortex.ledger, project, scopeId: project.scope.scope_id };
  }

  /** Writes a result to stdout before the command has ended. */
  print(line: string): void {
    process.stdout.write(`${printable(line)}\n`);
  }

  /** Writes a line to stderr. */
  progress(line: string): void {
    process.stderr.write(`${printable(line)}\n`);
  }

  get interactive(): boolean {
    return Boolean(process.stdin.isTTY && process.stderr.isTTY);
  }

  /** Asks a question of yes or no on the terminal. Throws on Ctrl-C. */
  async ask(question: string, initialValue: boolean): Promise<boolean> {
    const { confirm } = await import("@clack/prompts");
    const answer = await confirm({ message: printable(question), initialValue, output: process.stderr });
    if (typeof answer !== "boolean") throw new Cancelled("conflict", "cancelled");
    return answer;
  }

  /** Asks on a terminal, and throws unless the answer is yes. Without a terminal it throws at once. */
  async confirm(question: string): Promise<void> {
    if (!this.interactive) throw new CortexError("invalid_request", `${question} Add --yes to confirm.`);
    if (!(await this.ask(question, false))) throw new CortexError("conflict", "cancelled; nothing was changed");
  }

  async close(): Promise<void> {
    await (await this.opened?.catch(() => undefined))?.close();
  }
}

/** A command whose sub-commands are of this class too, so that each has `run`. */
export class CliCommand extends Command {
  override createCommand(name?: string): CliCommand {
    return new CliCommand(name);
  }

  /** Ends the help with a few commands to try. */
  examples(...lines: string[]): this {
    return this.addHelpText("after", `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`);
  }

  /** Sets what the command does, and prints what that returns. `handler` gets the arguments and then the options. */
  run<Args extends unknown[]>(handler: (cli: Cli, ...args: Args) => Promise<Output | undefined>): this {
    return this.action(async (...args) => {
      const cli = new Cli(this.optsWithGlobals());
      try {
        const output = await handler(cli, ...(args.slice(0, -1) as Args));
        if (!output) return;
        const shown = cli.options.json
          ? printableJson(JSON.stringify(output.json, null, 2) ?? "null")
          : printable(output.text);
        if (shown !== "") process.stdout.write(`${shown}\n`);
        if (output.failed) process.exitCode = 1;
      } finally {
        await cli.close();
      }
    });
  }
}

/** Parses an option that is a whole number. */
export function integer(value: string): number {
  if (!/^\d{1,15}$/.test(value)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(value);
}

/** Parses an option that may be given several times. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** An argument, or standard input when it is `-`. */
export const orStdin = (value: string): Promise<string> | string => (value === "-" ? text(process.stdin) : value);

/** Aligns columns; the last may be of any width. */
export function table(rows: readonly (readonly (string | number)[])[]): string {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => String(row[column]).length)));
  return rows
    .map((row) =>
      row
        .map((cell, column) => String(cell).padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
