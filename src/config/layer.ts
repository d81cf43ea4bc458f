// Reads one source of settings, a file or the environment. A fault costs only the setting that has it.
import { getNodeValue, type Node, parseTree } from "jsonc-parser";
import { z } from "zod";
import type { Environment } from "../system/environment.js";
import { messageOf } from "../system/errors.js";
import { isRecord, parseJsonc, readUserFile } from "../system/files.js";
import { describeIssues, unknownName } from "../system/validate.js";
import { bare, SETTINGS, type Setting } from "./schema.js";

/** Dotted key → value as written. */
export type Layer = Map<string, unknown>;

export interface Problems {
  /** Keys that were ignored, and why. */
  warnings: string[];
  /** Values and files that could not be read. */
  faults: string[];
}

const BY_KEY = new Map(SETTINGS.map((setting) => [setting.key, setting]));
const BOOLEAN = z.stringbool();

const isCapture = (key: string): boolean => key.startsWith("capture.");
export const turnsCaptureOff = (key: string, value: unknown): boolean => isCapture(key) && value === false;

function turnCaptureOff(layer: Layer): void {
  for (const { key } of SETTINGS) if (isCapture(key)) layer.set(key, false);
}

/** `disabled_*` lists add up and tables keyed by name merge; any other later value wins. */
export function combine(key: string, earlier: unknown, later: unknown): unknown {
  if (key.startsWith("disabled_") && Array.isArray(earlier)) return [...new Set([...earlier, ...(later as [])])];
  return isRecord(earlier) && isRecord(later) ? { ...earlier, ...later } : later;
}

function fromText({ schema, variable }: Setting, text: string): unknown {
  const type = bare(schema);
  if (type instanceof z.ZodNumber) return Number(text);
  if (type instanceof z.ZodBoolean) return BOOLEAN.safeParse(text.trim()).data ?? text;
  if (type instanceof z.ZodArray) return text.split(",").flatMap((item) => item.trim() || []);
  if (type instanceof z.ZodRecord) return parseJsonc(text, variable);
  return text.trim();
}

/** `"7438"` and `"false"` in a file mean what they mean in a variable. */
function unquoted(setting: Setting, value: unknown): unknown {
  if (typeof value !== "string" || value.trim() === "") return value;
  const type = bare(setting.schema);
  return type instanceof z.ZodNumber || type instanceof z.ZodBoolean ? fromText(setting, value) : value;
}

function put(layer: Layer, { key, schema }: Setting, value: unknown, origin: string, { faults }: Problems): void {
  const { error } = schema.safeParse(value);
  if (!error) {
    if (!turnsCaptureOff(key, layer.get(key))) layer.set(key, combine(key, layer.get(key), value));
    return;
  }
  faults.push(`${origin}: ${key}: ${describeIssues(error)}`);
  // The defaults of these two would store what the user may have meant to keep out, or store it in another scope.
  if (isCapture(key)) layer.set(key, false);
  if (key === "scope_id") layer.set(key, "");
}

/** Walks the syntax tree, since a parsed object no longer shows that a key was there twice. */
function layerOf(text: string, file: string, problems: Problems): Layer {
  const layer: Layer = new Map();
  const seen = new Set<string>();
  const read = (object: Node, prefix: string): void => {
    const names = new Set<string>();
    for (const { children: [name, node] = [] } of object.children ?? []) {
      if (!name || !node) continue;
      const key = prefix + name.value;
      const setting = BY_KEY.get(key);
      const isSection = SETTINGS.some((candidate) => candidate.key.startsWith(`${key}.`));
      if (names.has(key) || (setting && seen.has(key))) problems.warnings.push(`${file}: ${key} is repeated`);
      names.add(key);
      seen.add(key);
      if (setting) put(layer, setting, unquoted(setting, structuredClone(getNodeValue(node))), file, problems);
      else if (node.type === "object" && (isSection || prefix === "")) read(node, `${key}.`);
      else if (isSection) {
        problems.faults.push(`${file}: ${key} must be an object`);
        if (key === "capture") turnCaptureOff(layer);
      } else if (key !== "$schema") problems.warnings.push(`${file}: ${unknownName("key", key, [...BY_KEY.keys()])}`);
    }
  };
  const tree = parseTree(text, [], { allowTrailingComma: true });
  if (tree?.type === "object") read(tree, "");
  return layer;
}

/** `text` is absent when the file is, or cannot be read. Of a file with a syntax error, what can be made out counts. */
export function fileLayer(file: string, problems: Problems): { layer: Layer; text?: string } {
  let text: string | undefined;
  try {
    text = readUserFile(file);
    parseJsonc(text ?? "", file);
    return { layer: layerOf(text ?? "", file, problems), text };
  } catch (error) {
    // The part that cannot be read may be the one that turns capture off.
    const mayNarrow = text?.includes("capture") ?? true;
    problems.faults.push(messageOf(error) + (mayNarrow ? "; nothing is captured until that is corrected" : ""));
    const layer = layerOf(text ?? "", file, { warnings: [], faults: [] });
    if (mayNarrow) turnCaptureOff(layer);
    return { layer, text };
  }
}

export function environmentLayer(env: Environment, problems: Problems): Layer {
  const layer: Layer = new Map();
  for (const setting of SETTINGS) {
    const text = env[setting.variable];
    // A blank scope is kept so that the resolver refuses it; any other blank variable counts as unset.
    if (text === undefined || (text.trim() === "" && setting.key !== "scope_id")) continue;
    try {
      put(layer, setting, fromText(setting, text), setting.variable, problems);
    } catch (error) {
      problems.faults.push(messageOf(error));
    }
  }
  return layer;
}
