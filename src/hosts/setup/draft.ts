// Changes to a host's own settings files, each recorded so that `--remove` can take it back.
import { existsSync, readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { CortexError } from "../../system/errors.js";
import { isRecord, readUserFile } from "../../system/files.js";
import type { FileEdit } from "../host.js";
import { appendItem, removeItem, replaceItem } from "./json-edit.js";

/** `file` names the text in errors. */
export interface SettingsFormat {
  parse(text: string, file: string): Record<string, unknown>;
  set(text: string, path: readonly string[], value: unknown, file: string): string;
  remove(text: string, path: readonly string[], file: string): string;
}

export interface Setting {
  file: string;
  path: string[];
  value: unknown;
  /** Makes `value` one item of a JSON list, among the user's: the one whose JSON contains this text. */
  item?: string;
}

export const changeSchema = z.object({
  file: z.string(),
  path: z.array(z.string()),
  item: z.string().optional(),
  /** How many keys of `path` existed before setup. */
  existed: z.number(),
  previous: z.unknown().optional(),
  /** The text of a file that held no setting before; `null` for one that did not exist. */
  blank: z.string().nullable().optional(),
});

export type Change = z.infer<typeof changeSchema>;

export function valueAt(tree: unknown, path: readonly string[]): unknown {
  return path.reduce((value, key) => (isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined), tree);
}

const isEmpty = (value: unknown): boolean => typeof value === "object" && Object.keys(value ?? [0]).length === 0;
const equal = (a: unknown, b: unknown): boolean =>
  a !== undefined && isDeepStrictEqual(JSON.parse(JSON.stringify(a)), b);

/** Drafts of settings files. Nothing is written: `edits` returns what has to be. */
export class SettingsDraft {
  private readonly texts = new Map<string, string | null>();

  constructor(
    private readonly folder: string,
    private readonly formats: Readonly<Record<string, SettingsFormat>>,
  ) {}

  get(file: string, path: readonly string[]): unknown {
    return valueAt(this.formatOf(file).parse(this.textOf(file) ?? "", this.pathOf(file)), path);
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

  /** Returns how things stood before. */
  apply(setting: Setting): Change {
    const { file, path, value, item } = setting;
    const text = this.textOf(file);
    const present = this.get(file, path);
    const existed = path.filter((_, index) => this.get(file, path.slice(0, index + 1)) !== undefined).length;
    const blank = isEmpty(this.get(file, [])) && !text?.includes("#") && !text?.includes("/") ? text : undefined;
    const change = { file, path, item, existed, previous: item === undefined ? present : undefined, blank };
    if (this.has(setting)) return change;

    if (item === undefined || present === undefined) {
      this.texts.set(file, this.formatOf(file).set(text ?? "", path, item ? [value] : value, this.pathOf(file)));
    } else if (Array.isArray(present)) {
      const index = this.indexOf(setting);
      this.texts.set(
        file,
        index < 0 ? appendItem(text ?? "", path, value) : replaceItem(text ?? "", path, index, value),
      );
    } else {
      throw new CortexError("config", `${this.pathOf(file)}: "${path.join(".")}" is not a list`);
    }
    return change;
  }

  /** Take changes back in the reverse of the order in which they were made. */
  undo(change: Change): void {
    const { file, path, item, existed, previous, blank } = change;
    const format = this.formatOf(file);
    let text = this.textOf(file);
    if (text === null) return;
    const name = this.pathOf(file);
    if (item !== undefined) {
      if (this.indexOf(change) >= 0) text = removeItem(text, path, this.indexOf(change));
    } else if (this.get(file, path) !== undefined) {
      text = previous === undefined ? format.remove(text, path, name) : format.set(text, path, previous, name);
    }
    for (let depth = path.length; depth > existed; depth--) {
      const made = path.slice(0, depth);
      // What the user added beside Cortex's own settings stays, unless it is about Cortex and cannot stand alone.
      const spare = isEmpty(valueAt(format.parse(text, name), made)) || made.at(-1) === "cortex";
      if (spare) text = format.remove(text, made, name);
    }
    this.texts.set(file, blank !== undefined && /^[\s{}]*$/.test(text) ? blank : text);
  }

  edits(): FileEdit[] {
    return [...this.texts].map(([file, text]) => ({ path: this.pathOf(file), text }));
  }

  private pathOf(file: string): string {
    return `${this.folder}/${file}`;
  }

  private formatOf(file: string): SettingsFormat {
    const format = this.formats[file];
    if (!format) throw new CortexError("config", `${this.pathOf(file)} is not a settings file that this Cortex knows`);
    return format;
  }

  private textOf(file: string): string | null {
    const drafted = this.texts.get(file);
    if (drafted !== undefined) return drafted;
    const path = this.pathOf(file);
    // The first read refuses what is not text; the second keeps a byte order mark.
    const text = existsSync(path) && readUserFile(path) !== undefined ? readFileSync(path, "utf8") : null;
    if (text !== null) this.texts.set(file, text);
    return text;
  }
}
