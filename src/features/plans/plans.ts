// Plans are Markdown files with checkboxes. The file is the only record of progress, so anyone may tick a box.
import { readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { CortexError, codeOf } from "../../system/errors.js";
import { readUserFile } from "../../system/files.js";
import { unknownName } from "../../system/validate.js";
import { PLANS_FOLDER } from "../agents/prompts.js";

export interface PlanTask {
  text: string;
  done: boolean;
}

export interface PlanFile {
  name: string;
  path: string;
}

export interface Plan extends PlanFile {
  tasks: PlanTask[];
}

const MAX_PLAN_BYTES = 1024 * 1024;
const MAX_PLANS = 500;

/** A box with any other mark, such as `[~]`, is still open. `[x](url)` is a link. */
const BOX = /^(\s*)(?:[-*+•–]|\d{1,9}[.)])\s*\[\s*([^\s\]]?)\uFE0F?\s*\](?![([])(.*)$/u;
const TICK = /[x✓✔✅]/iu;
const HEADING = /^ {0,3}(#{1,6})\s+(.*)$/;
/** The heading may go on, as in "TODOs: phase 1", but "TODO comments in the code" is about something else. */
const TASK_SECTION = /^[^\p{L}]*(?:to-?dos?[^\p{L}]*(?:$|[(:–—]|- )|final verification)/iu;
const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})/;

/** The lines that are neither in a code block nor in a comment. */
function* proseLines(text: string): Generator<string> {
  let fence: string | undefined;
  let inComment = false;
  for (const line of text.split(/\r\n?|\n/)) {
    const marker = FENCE.exec(line)?.[1];
    if (fence) fence = marker?.startsWith(fence) && line.trim() === marker ? undefined : fence;
    else if (inComment || line.trimStart().startsWith("<!--")) inComment = !line.includes("-->");
    else if (marker) fence = marker;
    else yield line;
  }
}

/**
 * The boxes under the headings "TODOs" and "Final Verification Wave" if there are any, else all of them.
 * A box below another and indented further is one of its details, not a task.
 */
export function parseTasks(text: string): PlanTask[] {
  const boxes: (PlanTask & { listed: boolean })[] = [];
  let sectionLevel: number | undefined;
  let taskIndent = Number.POSITIVE_INFINITY;
  for (const line of proseLines(text)) {
    const [, hashes, title = ""] = HEADING.exec(line) ?? [];
    if (hashes) {
      if (sectionLevel !== undefined && hashes.length <= sectionLevel) sectionLevel = undefined;
      if (TASK_SECTION.test(title.slice(0, 200).replace(/\s+/g, " "))) sectionLevel ??= hashes.length;
    }
    const [, indent, mark = "", label = ""] = BOX.exec(line) ?? [];
    if (indent === undefined) {
      if (hashes || /^(?:[-*+]|\d+[.)])\s/.test(line)) taskIndent = Number.POSITIVE_INFINITY;
      continue;
    }
    const width = indent.replaceAll("\t", "    ").length;
    // Markdown needs two spaces to nest an item, so a box indented by only one more is still a task.
    if (width > taskIndent + 1) continue;
    taskIndent = Math.min(taskIndent, width);
    boxes.push({ text: label.trim(), done: TICK.test(mark), listed: sectionLevel !== undefined });
  }
  const listed = boxes.filter((box) => box.listed);
  return (listed.length > 0 ? listed : boxes).map(({ text, done }) => ({ text, done }));
}

export const openTasks = ({ tasks }: Plan): PlanTask[] => tasks.filter(({ done }) => !done);

export const describeProgress = (plan: Plan): string =>
  `${plan.tasks.length - openTasks(plan).length} of ${plan.tasks.length} done`;

/** Throws a `config` error that names the cause when the file is gone, cannot be read or has no tasks. */
export function readPlan({ name, path }: PlanFile): Plan {
  const text = readUserFile(path);
  if (text === undefined) throw new CortexError("config", `${path} is gone`);
  if (text.length > MAX_PLAN_BYTES) throw new CortexError("config", `${path} is larger than 1 MiB`);
  const tasks = parseTasks(text);
  if (tasks.length === 0) throw new CortexError("config", `${path} has no tasks: write each as "- [ ] task"`);
  return { name, path, tasks };
}

/** Newest first. */
function planFiles(root: string): PlanFile[] {
  const folder = join(root, PLANS_FOLDER);
  try {
    return readdirSync(folder)
      .filter((file) => /^[^.].*\.md$/i.test(file))
      .map((file) => ({ name: file.slice(0, -3), path: join(folder, file) }))
      .map((file) => ({ file, time: statSync(file.path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
      .sort((a, b) => b.time - a.time)
      .map(({ file }) => file);
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return [];
    throw error;
  }
}

const loosely = (name: string): string =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

function named(files: readonly PlanFile[], asked: string): PlanFile[] {
  const name = basename(asked.replace(/^["'`“‘@]+|["'`”’]+$/g, "").replaceAll("\\", "/")).replace(/\.md$/i, "");
  const loose = loosely(name);
  const matches = [
    files.filter((file) => file.name === name),
    files.filter((file) => loose !== "" && loosely(file.name) === loose),
    files.filter((file) => loose !== "" && loosely(file.name).includes(loose)),
  ].find((found) => found.length > 0);
  if (matches) return matches;
  throw new CortexError("not_found", unknownName("plan", name.slice(0, 200), files));
}

/**
 * The plans that `asked` may mean: by exact name, then ignoring case and punctuation, then by a part of the name.
 * Without a name, the unfinished ones. Throws, with the cause, rather than return none.
 */
export function findPlans(root: string, asked: string): Plan[] {
  const files = planFiles(root);
  if (files.length === 0) throw new CortexError("not_found", `there is no plan in ${join(root, PLANS_FOLDER)}`);
  const plans: Plan[] = [];
  let fault: unknown;
  for (const file of (asked ? named(files, asked) : files).slice(0, MAX_PLANS)) {
    try {
      plans.push(readPlan(file));
    } catch (error) {
      fault ??= error;
    }
  }
  const unfinished = plans.filter((plan) => openTasks(plan).length > 0);
  if (unfinished.length > 0) return unfinished;
  const names = plans.slice(0, 5).map(({ name }) => name);
  throw fault ?? new CortexError("conflict", `every box is already ticked in ${names.join(", ")}`);
}
