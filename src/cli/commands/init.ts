import { existsSync } from "node:fs";
import { loadConfig } from "../../config/load.js";
import { isInstalled } from "../../hosts/folders.js";
import { HOSTS } from "../../hosts/registry.js";
import { ImportReport } from "../../importers/importer.js";
import type { ExampleRecall } from "../../recall/example.js";
import { USER_SCOPE } from "../../scope/id.js";
import { CortexError, messageOf } from "../../system/errors.js";
import { Cancelled, type Cli, type CommandGroup, type Output } from "../command.js";
import { describeFindings } from "./doctor.js";
import { describeImport, type ImportResult, runImport } from "./import.js";
import { pull } from "./recall.js";
import { describeSetup, describeTerms, setUpHosts } from "./setup.js";

interface InitOptions {
  yes?: boolean;
  dryRun?: boolean;
  model: boolean;
  import: boolean;
  todos: boolean;
}

interface Step {
  /** Reads as an order, and with a question mark as a question. */
  title: string;
  /** Its failure leaves Cortex usable. */
  optional?: boolean;
  preview(): string | Promise<string>;
  run(): Promise<Output>;
}

interface StepOutcome {
  step: string;
  status: "planned" | "declined" | "done" | "failed";
  result?: unknown;
  error?: string;
}

const megabytes = (bytes: number): string => `${Math.max(0.1, bytes / 1e6).toFixed(1)} MB`;
const indented = (text: string): string => text.replace(/^(?=.)/gm, "  ");

function hostSteps(cli: Cli, { todos }: InitOptions): Step[] {
  return HOSTS.filter((host) => isInstalled(host, cli)).map((host) => ({
    title: `Set up ${host.name}`,
    preview: async () =>
      describeSetup({ ...(await setUpHosts(cli, [host], { todos, dryRun: true })), notes: [] }, true),
    async run() {
      const result = await setUpHosts(cli, [host], { todos });
      const written = result.files.filter((file) => file.action !== "unchanged").length;
      const summary = written > 0 ? `Files written: ${written}.` : "It was already set up.";
      return { json: result, text: [summary, ...result.notes].join("\n") };
    },
  }));
}

async function modelSteps(cli: Cli): Promise<Step[]> {
  const { isPulled, MODEL, modelFolder } = await import("../../recall/semantic/model.js");
  const { ONNX_DOWNLOAD_BYTES } = await import("../../recall/semantic/onnx.js");
  const { config } = loadConfig(cli.env);
  const folder = modelFolder(config, cli.paths);
  if (!config.embeddings.enabled || config.embeddings.url || isPulled(folder)) return [];
  const size = megabytes(MODEL.files.reduce((sum, file) => sum + file.bytes, ONNX_DOWNLOAD_BYTES));
  const title = `Download the embedding model (${size}), which adds search by meaning`;
  return [{ title, optional: true, preview: () => `${MODEL.repository} into ${folder}`, run: () => pull(cli) }];
}

async function importSteps(
  cli: Cli,
  agrees: (question: string) => Promise<boolean>,
  results: ImportResult[],
): Promise<Step[]> {
  const { inputFiles } = await import("../../importers/files.js");
  const { findHistory } = await import("../../runtime/importers.js");
  const { notesAt, offerOf, ownInstructions } = await import("./import-notes.js");
  const offers = ownInstructions(cli).map((file) => ({
    title: offerOf(file),
    preview: () => "As personal memories, which follow the file and are never synced.",
    async run() {
      const notes = { files: [], instructions: [file], keeper: "" };
      const result = await runImport(cli, [], new ImportReport(), { shouldMerge: agrees, notes });
      return { json: result, text: describeImport(result) };
    },
  }));
  const histories = findHistory(cli.env).flatMap(({ program, paths }) => {
    const report = new ImportReport();
    const files = paths.flatMap((path) => inputFiles(path, report));
    const notes = notesAt(cli, paths);
    if (files.length + notes.files.length === 0) return [];
    return {
      title: `Import the history of ${program} (${megabytes(files.reduce((sum, file) => sum + file.bytes, 0))})`,
      preview: () => paths.join("\n"),
      async run() {
        const result = await runImport(cli, files, report, { shouldMerge: agrees, notes });
        results.push(result);
        return {
          json: result,
          text: describeImport({ ...result, ignored: result.ignored.filter((file) => file.reason) }),
        };
      },
    };
  });
  return [...histories, ...offers];
}

/** From this folder's scope if it has anything, else from the one that gained most. */
async function firstRecall(cli: Cli, imports: readonly ImportResult[]): Promise<ExampleRecall | undefined> {
  if (!existsSync(cli.paths.database)) return undefined;
  const { exampleRecall } = await import("../../recall/example.js");
  const { scopeIdsFor } = await import("../../memory/scopes.js");
  const { cortex, scopeId } = await cli.scoped();
  const gained = imports.flatMap(({ scopes }) => Object.entries(scopes)).sort((a, b) => b[1] - a[1]);
  const known = await scopeIdsFor(cortex.ledger);
  for (const id of new Set([scopeId, ...gained.map(([id]) => id), ...known.filter((id) => id !== USER_SCOPE)])) {
    const example = await exampleRecall(cortex.ledger, cortex.searcher, id);
    if (example) return example;
  }
  return undefined;
}

function describeRecall(example: ExampleRecall | undefined): string {
  if (!example) return "Cortex remembers from your next session on.";
  const { scope_id, query, content } = example;
  return `From your own history, in ${scope_id}. For the prompt\n${indented(query)}\nan agent is now given:\n${indented(content)}`;
}

async function plan(steps: readonly Step[], notes: readonly string[]): Promise<Output> {
  const preview = async (step: Step): Promise<StepOutcome & { result: string }> => {
    try {
      return { step: step.title, status: "planned", result: await step.preview() };
    } catch (error) {
      return { step: step.title, status: "failed", result: `This would fail: ${messageOf(error)}` };
    }
  };
  const previews = await Promise.all(steps.map(preview));
  const lines = previews.map(({ step, result }) => `${step}\n${indented(result)}`);
  const ending = ["Run doctor and show a recall from your history", "", "Nothing was changed."];
  return { json: { dry_run: true, steps: previews }, text: [...notes, ...lines, ...ending].join("\n") };
}

async function init(cli: Cli, options: InitOptions): Promise<Output> {
  const agrees = async (question: string): Promise<boolean> => options.yes ?? cli.ask(question, true);
  const imports: ImportResult[] = [];
  const hosts = hostSteps(cli, options);
  const steps = [
    ...hosts,
    ...(options.model ? await modelSteps(cli) : []),
    ...(options.import ? await importSteps(cli, agrees, imports) : []),
  ];
  const names = HOSTS.map((host) => host.name).join(", ");
  const notes =
    hosts.length > 0
      ? [`${await describeTerms(cli)}\n`]
      : [`No host was found (${names}). After you install one, run "cortex init" again.`];
  if (options.dryRun) return plan(steps, notes);
  if (!options.yes && !cli.interactive) {
    cli.progress((await plan(steps, notes)).text);
    throw new CortexError("invalid_request", "there is no terminal to ask on; add --yes to take these steps");
  }

  // Each step's result is shown as it ends, since the next question may depend on it.
  const show = (text: string): void => (cli.options.json ? cli.progress(text) : cli.print(text));
  for (const note of notes) show(note);
  const outcomes: StepOutcome[] = [];
  let failed = false;
  for (const { title: step, optional, run } of steps) {
    if (options.yes) show(step);
    if (!(await agrees(`${step}?`))) {
      outcomes.push({ step, status: "declined" });
      continue;
    }
    try {
      const { json: result, text } = await run();
      outcomes.push({ step, status: "done", result });
      show(indented(text));
    } catch (error) {
      if (error instanceof Cancelled) throw error;
      outcomes.push({ step, status: "failed", error: messageOf(error) });
      cli.progress(indented(`${optional ? "Skipped" : "Failed"}: ${messageOf(error)}`));
      failed ||= !optional;
    }
  }

  const { diagnose } = await import("../../runtime/doctor/doctor.js");
  const findings = await diagnose(cli.env, process.cwd(), cli.options.scope);
  show(`\nDoctor\n${indented(describeFindings(findings))}\n`);
  failed ||= findings.some((finding) => finding.status === "fail");
  const recall = await firstRecall(cli, imports);
  return {
    json: { ok: !failed, steps: outcomes, findings, recall: recall ?? null },
    text: describeRecall(recall),
    failed,
  };
}

export const initCommands: CommandGroup = (program) => {
  program
    .command("init")
    .description("start here: set up the installed hosts, get the model, and import your past conversations")
    .option("-y, --yes", "take every step without asking")
    .option("--dry-run", "show the steps and change nothing")
    .option("--no-model", "do not download the embedding model")
    .option("--no-import", "do not import anything")
    .option("--no-todos", "leave the hosts' todo tools as they are")
    .examples("cortex init", "cortex init --dry-run", "cortex init --yes --no-model")
    .run(init);
};
