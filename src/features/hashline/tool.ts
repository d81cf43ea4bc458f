// The Hashline edit tool, for any host: whoever mounts it checks permissions between `planEdit` and `write`.

import { accessSync, constants, lstatSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import type { LoadedConfig } from "../../config/load.js";
import { Anchors } from "../../edit/anchors.js";
import { briefDiff, diffOf, type FileDiff } from "../../edit/diff.js";
import { parseDocument, readText } from "../../edit/document.js";
import { commonLines, type Replacement, replacementOf } from "../../edit/replacement.js";
import { applySplices, locate, newLines, refusal, type Splice, STALE_ANCHORS, showSpans } from "../../edit/splice.js";
import type { FileChange, ToolAction, ToolCall } from "../../pipeline/events.js";
import { whyOff } from "../../pipeline/select.js";
import { CortexError } from "../../system/errors.js";
import { realPath } from "../../system/real-path.js";
import { validate } from "../../system/validate.js";
import { hashlineReadEnhancer } from "./read-enhancer.js";

export const HASHLINE_DESCRIPTION =
  "Edit a file by the LINE#ID anchors that reading it shows. replace: line pos, or pos to end inclusive; lines null deletes. " +
  "append/prepend: insert after/before pos, or without pos at the file's end/start, creating it if needed. " +
  "Put all edits of a file in one call: anchors refer to the file as you read it. lines is the exact new text, " +
  "indented, without anchors. A stale anchor writes nothing and returns fresh ones.";

export const hashlineInput = z.object({
  filePath: z.string().min(1),
  edits: z
    .array(
      z.object({
        op: z.enum(["replace", "append", "prepend"]),
        pos: z.string().optional(),
        end: z.string().optional(),
        lines: z.union([z.array(z.string()), z.string(), z.null()]),
      }),
    )
    .max(1000)
    .default([]),
  rename: z.string().optional().describe("Also move the file here."),
  delete: z.boolean().optional().describe("Delete the file; takes no edits."),
});

export const MCP_READ_TOOL = "cortex_read";
export const MCP_EDIT_TOOL = "cortex_edit";

/** Whether to replace a host's edit tool. Without anchors in its reads, the replacement would be of no use. */
export const replacesEditTool = (settings: LoadedConfig): boolean => !whyOff(hashlineReadEnhancer, settings);

export interface PlannedEdit extends FileDiff {
  /** Absolute. */
  path: string;
  movedTo?: string;
  /** Makes the change and returns the text for the model. Throws if the file has changed since it was planned. */
  write(): string;
  /** The change for a host's own edit tool to make in place of `write`, if it is one that such a tool can make. */
  asReplacement(): Replacement | undefined;
  /** The text for the model once the host has made the change, and perhaps formatted the file. */
  report(): string;
}

/** Where the new lines are once the splices are applied. */
function newSpans(splices: readonly Splice[]): [number, number][] {
  let shift = 0;
  return splices.map(({ from, to, lines }) => {
    const first = from + shift + 1;
    shift += lines.length - (to - from);
    return [first, first + lines.length - 1];
  });
}

function replaceFile(path: string, text: string, exists: boolean): void {
  // A rename would replace a read-only file without complaint.
  if (exists) accessSync(path, constants.W_OK);
  const target = realPath(path);
  mkdirSync(dirname(target), { recursive: true });
  writeFileAtomic.sync(target, text);
}

/** Checks a call against the disk and writes nothing. Throws a `CortexError` whose message is meant for the model. */
export function planEdit(args: unknown, cwd: string): PlannedEdit {
  const input = validate(hashlineInput, args);
  const path = resolve(cwd, input.filePath);
  const movedTo = input.rename ? resolve(cwd, input.rename) : undefined;
  const before = readText(path);
  const creates = input.edits.length > 0 && input.edits.every(({ pos }) => !pos) && !movedTo;
  if (before === undefined && !creates) throw refusal(`${path} does not exist.`);
  if (input.delete && (input.edits.length > 0 || movedTo)) throw refusal('"delete" takes no "edits" and no "rename".');

  const document = parseDocument(before ?? "");
  const splices = locate(input.edits, new Anchors(document.lines));
  const after = input.delete ? "" : applySplices(document, splices);
  if (!after.isWellFormed() || after.includes("\0")) throw refusal('"lines" must be valid text without NUL.');
  if (after === before && !movedTo && !input.delete) throw refusal("The edits change nothing.");
  const checkTarget = (): void => {
    if (movedTo && lstatSync(movedTo, { throwIfNoEntry: false })) throw refusal(`${movedTo} already exists.`);
  };
  checkTarget();
  const diff = diffOf(path, before ?? "", after);

  const write = (): string => {
    if (readText(path) !== before) {
      throw new CortexError(
        "conflict",
        `${STALE_ANCHORS}: ${path} has just changed. Nothing was written; read it again.`,
      );
    }
    checkTarget();
    if (input.delete) {
      rmSync(path);
      return `Deleted ${path}.`;
    }
    if (movedTo) mkdirSync(dirname(movedTo), { recursive: true });
    if (after !== before) replaceFile(path, after, before !== undefined);
    if (movedTo) renameSync(path, movedTo);
    if (after === before) return `Moved ${path} to ${movedTo}.`;
    return describe(after);
  };
  const describe = (text: string): string => {
    const made = text === after ? diff : diffOf(path, before ?? "", text);
    const { head, tail, lines } = commonLines(before ?? "", text);
    const spans: [number, number][] = text === after ? newSpans(splices) : [[head + 1, lines - tail]];
    const moved = movedTo ? ` and moved it to ${movedTo}` : "";
    const summary = `${before === undefined ? "Created" : "Edited"} ${path}${moved} (+${made.additions} -${made.deletions}).`;
    return `${summary}\n${briefDiff(made)}\n\nAnchors now:\n${showSpans(new Anchors(parseDocument(text).lines), spans)}`;
  };
  return {
    path,
    movedTo,
    ...diff,
    write,
    asReplacement: () => (movedTo || input.delete ? undefined : replacementOf(before ?? "", after)),
    report: () => describe(readText(path) ?? ""),
  };
}

/** Plans and writes in one step. */
export const applyEdit = (args: unknown, cwd: string): string => planEdit(args, cwd).write();

/** The call as the guards see it. Never throws; `before` is empty where the anchors do not hold, as after the edit. */
export function hashlineChanges(args: unknown, cwd: string): FileChange[] {
  const { data: input } = hashlineInput.safeParse(args);
  if (!input) return [];
  const path = resolve(cwd, input.filePath);
  let edits = input.edits.map((edit) => ({ before: "", after: newLines(edit).join("\n") }));
  try {
    const { lines } = parseDocument(readText(path) ?? "");
    edits = locate(input.edits, new Anchors(lines)).map((splice) => ({
      before: lines.slice(splice.from, splice.to).join("\n"),
      after: splice.lines.join("\n"),
    }));
  } catch {
    // The tool itself tells the model why.
  }
  const movedTo = input.rename ? resolve(cwd, input.rename) : undefined;
  return [{ path, op: input.delete ? "delete" : "modify", movedTo, edits }];
}

/** What a call of one of the two MCP tools does, so that hooks treat it like the host's own read or edit. */
export function hashlineAction(tool: string, args: Record<string, unknown>, cwd: string): ToolAction | undefined {
  if (tool === MCP_EDIT_TOOL) return { kind: "change", changes: hashlineChanges(args, cwd) };
  if (tool !== MCP_READ_TOOL || typeof args.filePath !== "string") return undefined;
  return { kind: "read", path: resolve(cwd, args.filePath) };
}

/** Whether a change is a call of this tool in which every edit has an anchor. */
export function isAnchored({ name, args }: ToolCall): boolean {
  if (!(name.endsWith(MCP_EDIT_TOOL) || (name === "edit" && !("oldString" in args)))) return false;
  return hashlineInput.safeParse(args).data?.edits.every(({ pos }) => pos) ?? false;
}
