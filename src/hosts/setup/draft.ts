// A host's files as setup would leave them, held in memory. Each changed setting is noted, so that it can be taken back.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { CortexError } from "../../system/errors.js";
import { isRecord, readUserFile } from "../../system/files.js";
import type { FileEdit } from "./file-edits.js";

type Path = readonly string[];

/** Edits one kind of settings file and leaves the rest of its text as it was typed. `file` names the text in errors. */
export interface SettingsFormat {
  parse(text: string, file: string): Record<string, unknown>;
  set(text: string, path: Path, value: unknown, file: string): string;
  remove(text: string, path: Path, file: string): string;
  /** For the list at `path`: replaces the item at `index`, appends if that is -1, or removes it if there is no value. */
  setItem?(text: string, path: Path, index: number, value: unknown, file: string): string;
  /** The text that a new file starts from, and its mode. */
  initial?: string;
  mode?: number;
}

export interface Setting {
  file: string;
  path: string[];
  value: unknown;
  /** Makes `value` one item of a list, among the user's: the one whose JSON contains this text. */
  item?: string;
  /** Removal leaves the item if it is the only one, for a list that means something else when it is empty. */
  neverEmpty?: boolean;
}

export const changeSchema = z.object({
  file: z.string(),
  path: z.array(z.string()),
  item: z.string().optional(),
  neverEmpty: z.boolean().optional(),
  /** How many keys of `path` existed before setup. */
  existed: z.number(),
  previous: z.unknown().optional(),
  /** What setup wrote to one of the host's own settings. Any other value there is the user's later choice. */
  written: z.unknown().optional(),
  /** The text of a file that held no setting before; `null` for one that did not exist. */
  blank: z.string().nullable().optional(),
});

export type Change = z.infer<typeof changeSchema>;

export function valueAt(tree: unknown, path: Path): unknown {
  return path.reduce((value, key) => (isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined), tree);
}

/** The key under which hosts keep their settings about Cortex, which mean nothing without it. */
const OWN_KEY = "cortex";
const isEmpty = (value: unknown): boolean => typeof value === "object" && Object.keys(value ?? [0]).length === 0;
const commentMarks = (text: string): number => text.split(/[#/]/).length - 1;
// Parsers return objects without a prototype, which would never be strictly equal.
const equal = (a: unknown, b: unknown): boolean => isDeepStrictEqual(structuredClone(a), b);

/** Files are named from `home`, and the text of one that does not exist is `null`. */
export class Draft {
  constructor(
    readonly home: string,
    private readonly formatOf: (file: string) => SettingsFormat,
    private readonly drafted = new Map<string, Omit<FileEdit, "path">>(),
  ) {}

  copy(): Draft {
    return new Draft(this.home, this.formatOf, new Map(this.drafted));
  }

  pathOf(file: string): string {
    return resolve(this.home, file);
  }

  text(file: string): string | null {
    const drafted = this.drafted.get(file);
    if (drafted) return drafted.text;
    // The first read refuses what is not text; the second keeps a byte order mark.
    return readUserFile(this.pathOf(file)) === undefined ? null : readFileSync(this.pathOf(file), "utf8");
  }

  put(file: string, text: string | null, mode?: number): void {
    this.drafted.set(file, { text, mode });
  }

  files(): string[] {
    return [...this.drafted.keys()];
  }

  edits(): FileEdit[] {
    return [...this.drafted].map(([file, edit]) => ({ path: this.pathOf(file), ...edit }));
  }

  get(file: string, path: Path): unknown {
    return valueAt(this.formatOf(file).parse(this.text(file) ?? "", this.pathOf(file)), path);
  }

  /** The place of Cortex's item in a list, or -1. */
  indexOf({ file, path, item = "" }: Pick<Setting, "file" | "path" | "item">): number {
    const list = this.get(file, path);
    return Array.isArray(list) ? list.findIndex((entry) => JSON.stringify(entry).includes(item)) : -1;
  }

  has(setting: Setting): boolean {
    const present = this.get(setting.file, setting.path);
    if (setting.item === undefined) return equal(present, setting.value);
    return Array.isArray(present) && equal(present[this.indexOf(setting)], setting.value);
  }

  /** Makes the setting, and notes in `changes` how things stood, unless an earlier setup already has. */
  apply(setting: Setting, changes: Change[]): void {
    const { file, path, value, item, neverEmpty } = setting;
    const [text, format, name] = [this.text(file), this.formatOf(file), this.pathOf(file)];
    const present = this.get(file, path);
    const index = changes.findIndex((change) => equal([change.file, change.path, change.item], [file, path, item]));
    const known = changes[index];
    const written = item === undefined && !path.includes(OWN_KEY) ? value : undefined;
    if (!known) {
      const existed = path.filter((_, depth) => this.get(file, path.slice(0, depth + 1)) !== undefined).length;
      const blank = isEmpty(this.get(file, [])) && commentMarks(text ?? "") === 0 ? text : undefined;
      changes.push({ file, path, item, neverEmpty, existed, previous: item ? undefined : present, written, blank });
    } else if (this.isOverridden(known)) changes[index] = { ...known, previous: present, written };

    let edited = text ?? format.initial ?? "";
    if (this.has(setting)) edited = text as string;
    else if (!item || present === undefined) edited = format.set(edited, path, item ? [value] : value, name);
    else if (Array.isArray(present) && format.setItem)
      edited = format.setItem(edited, path, this.indexOf(setting), value, name);
    else throw new CortexError("config", `${name}: "${path.join(".")}" is not a list`);
    this.put(file, edited, format.mode);
  }

  /** Take changes back in the reverse of the order in which they were made. */
  undo(change: Change): void {
    const { file, path, item, neverEmpty, existed, previous, blank } = change;
    const [format, name] = [this.formatOf(file), this.pathOf(file)];
    let text = this.text(file);
    if (text === null) return;
    const present = this.get(file, path);
    if (item !== undefined) {
      const index = this.indexOf(change);
      const goes = index >= 0 && !(neverEmpty && (present as unknown[]).length === 1);
      if (goes && format.setItem) text = format.setItem(text, path, index, undefined, name);
    } else if (present !== undefined && !this.isOverridden(change)) {
      if (previous === undefined) text = format.remove(text, path, name);
      else if (!equal(present, previous)) text = format.set(text, path, previous, name);
    }
    // The objects that setup made go too, unless the user has put a setting or a comment into them.
    for (let depth = path.length; depth > existed; depth--) {
      const made = path.slice(0, depth);
      const isOwn = made.at(-1) === OWN_KEY;
      if (!isOwn && !isEmpty(valueAt(format.parse(text, name), made))) continue;
      const without = format.remove(text, made, name);
      if (isOwn || commentMarks(without) === commentMarks(text)) text = without;
    }
    this.put(file, blank !== undefined && /^[\s{}]*$/.test(text) ? blank : text);
  }

  private isOverridden({ file, path, written }: Change): boolean {
    return written !== undefined && !equal(this.get(file, path), written);
  }
}
