import { resolve } from "node:path";
import { type CapturePolicy, capturePolicy } from "../../config/capture.js";
import { type Captured, wasWithheld } from "../../config/withheld.js";
import type { Notes } from "../../features/remember/notes/import.js";
import type { FilesRead, InputFile } from "../../importers/files.js";
import { ImportReport, type Problem } from "../../importers/importer.js";
import type { MergeOffer } from "../../importers/merges.js";
import { explicitScopeId } from "../../scope/id.js";
import { CortexError } from "../../system/errors.js";
import { shellWord } from "../../text/shell-word.js";
import { type Cli, type CommandGroup, table } from "../command.js";
import { progressBar } from "../progress-bar.js";

export interface ImportResult
  extends FilesRead,
    Pick<ImportReport, "imported" | "skipped" | "purged" | "unreadable" | "problems"> {
  scopes: Record<string, number>;
  folders: Record<string, string>;
  merges: (MergeOffer & { merged: boolean })[];
}

export interface ImportChoices {
  includePurged?: boolean;
  onlyChanged?: boolean;
  notes?: Notes;
  /** Asked for each project that matches exactly one repository. */
  shouldMerge(question: string): Promise<boolean>;
}

const SHOWN = { scopes: 10, problems: 20, places: 5 };

async function offerMerges(cli: Cli, report: ImportReport, choices: ImportChoices): Promise<ImportResult["merges"]> {
  const { mergeOffers } = await import("../../importers/merges.js");
  const { mergeScopes } = await import("../../memory/merge.js");
  const { ledger } = await cli.cortex();
  const { scope, checkout } = cli.project();
  const offers = await mergeOffers(ledger, report, { scope_id: scope.scope_id, directory: checkout.root });
  const merges: ImportResult["merges"] = [];
  for (const offer of offers) {
    const { from, into, guess } = offer;
    const isClear = !guess && offers.filter((other) => other.from === from).length === 1;
    const what = report.folders.has(from)
      ? `the history of ${report.folders.get(from)}`
      : `the imported project "${from}"`;
    const merged = isClear && (await choices.shouldMerge(`Merge ${what} into ${into}?`));
    if (merged) await mergeScopes(ledger, from, into);
    merges.push({ ...offer, merged });
  }
  return merges;
}

export async function runImport(
  cli: Cli,
  files: readonly InputFile[],
  report: ImportReport,
  choices: ImportChoices,
): Promise<ImportResult> {
  const { importFiles } = await import("../../runtime/importers.js");
  const scope = cli.options.scope === undefined ? undefined : explicitScopeId(cli.options.scope);
  const { ledger, projects } = await cli.cortex();
  const policies = new Map<string, CapturePolicy>();
  const withheld = new Map<string, boolean>();
  const keeps = (kind: Captured, directory: string, sessionId: string): boolean => {
    const policy = policies.get(directory) ?? capturePolicy(projects.workspace(resolve("/", directory)));
    policies.set(directory, policy);
    const key = `${kind} ${sessionId}`;
    if (!withheld.has(key)) withheld.set(key, wasWithheld(cli.paths, sessionId, kind));
    return policy[kind] && !withheld.get(key);
  };
  const { includePurged, onlyChanged } = choices;
  const progress = progressBar(() => `${report.imported} imported`);
  const read = await importFiles(files, { ledger, report, scope, progress, includePurged, onlyChanged, keeps });
  if (choices.notes) {
    const { importNotes } = await import("../../features/remember/notes/import.js");
    Object.assign(read.formats, await importNotes(choices.notes, { ledger, report, scope, includePurged }));
  }
  progress(1);

  const merges = report.folders.size + report.projects.size > 0 ? await offerMerges(cli, report, choices) : [];
  const { imported, skipped, purged, unreadable, problems } = report;
  return {
    imported,
    skipped,
    purged,
    unreadable,
    problems,
    ...read,
    scopes: Object.fromEntries(report.scopes),
    folders: Object.fromEntries(report.folders),
    merges,
  };
}

/** A host's new type of line can be in every file, so each message is shown for a few places only. */
function describeProblems(problems: readonly Problem[], count: number): string[] {
  const times = new Map<string, number>();
  const isAmongFirst = ({ message }: Problem): boolean => {
    times.set(message, (times.get(message) ?? 0) + 1);
    return (times.get(message) ?? 0) <= SHOWN.places;
  };
  const shown = problems.filter(isAmongFirst).slice(0, SHOWN.problems);
  const more = count > shown.length ? [`  and ${count - shown.length} more; --json lists the first 1,000`] : [];
  return [...shown.map(({ place, message }) => `  ${place}: ${message}`), ...more];
}

export function describeImport(result: ImportResult): string {
  const { imported, skipped, purged, unreadable, problems, ignored } = result;
  const formats = Object.entries(result.formats).map(
    ([name, count]) => `${count} ${name} ${count === 1 ? "file" : "files"}`,
  );
  const lines = [
    `Imported ${imported} and skipped ${skipped}${formats.length > 0 ? `, from ${formats.join(", ")}` : ""}.`,
  ];
  const scopes = Object.entries(result.scopes).sort((a, b) => b[1] - a[1]);
  if (scopes.length > 0)
    lines.push(
      table(scopes.slice(0, SHOWN.scopes).map(([id, rows]) => ["", rows, [id, result.folders[id]].join(" ")])),
    );
  if (scopes.length > SHOWN.scopes)
    lines.push(`  and ${scopes.length - SHOWN.scopes} more scopes; see "cortex scope list"`);
  if (result.unchanged > 0) lines.push(`Files unchanged since the last import: ${result.unchanged}`);
  if (purged > 0)
    lines.push(
      `Left out because of an earlier purge or retention: ${purged}. "cortex import --include-purged" adds them.`,
    );
  if (problems.length > 0) lines.push(`Could not be read: ${unreadable}`, ...describeProblems(problems, unreadable));
  if (ignored.length > 0) {
    // The hosts keep settings and other databases beside their transcripts, which nobody needs listed.
    const named = ignored
      .filter(({ path, reason }) => reason ?? path.endsWith(".jsonl"))
      .map(({ path, reason = "no known format" }) => ({ place: path, message: reason }));
    lines.push(`Other files, passed over: ${ignored.length}`, ...describeProblems(named, named.length));
  }
  for (const { from, into, merged } of result.merges) {
    const name = result.folders[from] ?? from;
    const command = `cortex scope merge ${shellWord(from)} ${shellWord(into)}`;
    lines.push(
      merged ? `Merged "${name}" into ${into}.` : `"${name}" looks like ${into}. To recall it there, run: ${command}`,
    );
  }
  return lines.join("\n");
}

export const importCommands: CommandGroup = (program) => {
  program
    .command("import [paths...]")
    .description(
      "import past conversations, another tool's memory, or an export; with no path, whatever is new on this machine",
    )
    .option("--merge", "merge each imported project into the one repository that matches it, without asking")
    .option("--include-purged", "also import what was purged here, or deleted by retention")
    .examples("cortex import", "cortex import ~/old-laptop/transcripts", "cortex import ~/.engram/engram.db --merge")
    .run(async (cli, paths: string[], { merge, includePurged }: { merge?: boolean; includePurged?: boolean }) => {
      const { inputFiles } = await import("../../importers/files.js");
      const { allImporters, findHistory } = await import("../../runtime/importers.js");
      const report = new ImportReport();
      const onlyChanged = paths.length === 0;
      const places = onlyChanged ? findHistory(cli.env).flatMap((history) => history.paths) : paths;
      const { chosenInstructions, notesAt } = await import("./import-notes.js");
      const found = places.flatMap((path) => inputFiles(resolve(path), report));
      const instructions = await chosenInstructions(
        cli,
        paths.map((path) => resolve(path)),
      );
      const notes = {
        ...notesAt(
          cli,
          places.map((path) => resolve(path)),
        ),
        instructions,
      };
      const files = found.filter(({ path }) => !notes.files.includes(path) && !instructions.includes(path));
      const shouldMerge = async (question: string): Promise<boolean> =>
        merge ?? (cli.interactive && !cli.options.json && cli.ask(question, false));
      const result = await runImport(cli, files, report, { includePurged, onlyChanged, shouldMerge, notes });
      if (onlyChanged) {
        const text =
          files.length + notes.files.length + instructions.length > 0
            ? describeImport(result)
            : "Found no history on this machine. Name a file or folder to import from elsewhere.";
        return { json: result, text };
      }
      if (Object.keys(result.formats).length === 0 && result.unreadable === 0) {
        const formats = [...new Set((await allImporters()).map(({ format }) => format))].join(", ");
        const reason = (files.length === 1 && result.ignored[0]?.reason) || `found none of these formats: ${formats}`;
        throw new CortexError("not_found", `cannot import ${paths.join(", ")}: ${reason}`);
      }
      return { json: result, text: describeImport(result), failed: Object.keys(result.formats).length === 0 };
    });
};
