// Fails when a folder of src/ imports one above it or reaches past memory/ into the store, or when a file is too long.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";

const LAYERS = [
  "cli",
  "http",
  "mcp",
  "runtime",
  "hosts",
  "features",
  "pipeline",
  "gateway",
  "skills",
  "edit",
  "replication",
  "importers",
  "recall",
  "memory",
  "store",
  "sqlite",
  "client",
  "plugin-kit",
  "model",
  "scope",
  "config",
  "shell",
  "system",
  "text",
];
const MAX_LINES = 400;
const DATABASE_PACKAGES = /^(kysely|better-sqlite3|pg)(\/|$)/;
const IMPORT = /(?:\bfrom|^import|\bimport\()\s*"([^"]+)"/gm;
/** `x.store`, or `{ store } = x`. A class's own `this.store` is something else, such as LangGraph's. */
const STORE_ACCESS =
  /(?<!\bthis)(?<=[\w)\]?!]\s*)\.store\b|\{[^{}]*\bstore\b[^{}]*\}\s*(?:=\s*[\w.]*[lL]edger\b|:\s*Ledger\b)/;

const src = resolve(process.argv[2] ?? "src");
const layerOf = (path) => relative(src, path).split(sep)[0];
const faults = [];

/** These build the parts, so they choose and open a store. Other code gets at the data through memory/ and recall/. */
const OPEN_A_STORE = ["runtime/open-store.ts", "runtime/team.ts"];

function checkStoreUse(name, text) {
  const file = join(src, name);
  if (LAYERS.indexOf(layerOf(file)) >= LAYERS.indexOf("recall") || OPEN_A_STORE.includes(name)) return;
  if (STORE_ACCESS.test(text))
    faults.push(`${name}: takes the store from a ledger; use a function of memory/ or recall/`);
  for (const [, target] of text.matchAll(IMPORT)) {
    if (target.startsWith(".") && layerOf(resolve(dirname(file), target)) === "store") {
      faults.push(`${name}: imports ${target}; use a function of memory/ or recall/`);
    }
  }
}

function checkLength(name, text) {
  const lines = text.trimEnd().split("\n").length;
  if (lines > MAX_LINES) faults.push(`${name}: has ${lines} lines; split it to stay within ${MAX_LINES}`);
}

for (const name of readdirSync(src, { recursive: true })) {
  if (!name.endsWith(".ts") || name.endsWith(".test.ts")) continue;
  const file = join(src, name);
  const layer = layerOf(file);
  if (!LAYERS.includes(layer)) {
    faults.push(`${name}: "${layer}" is not a known layer`);
    continue;
  }
  const text = readFileSync(file, "utf8");
  checkStoreUse(name, text);
  checkLength(name, text);
  for (const [, target] of text.matchAll(IMPORT)) {
    if (target.startsWith(".")) {
      const imported = layerOf(resolve(dirname(file), target));
      if (LAYERS.indexOf(imported) < LAYERS.indexOf(layer)) faults.push(`${name}: imports upwards from ${target}`);
    } else if (!["store", "sqlite"].includes(layer) && DATABASE_PACKAGES.test(target)) {
      faults.push(`${name}: only src/store and src/sqlite may import ${target}`);
    }
  }
}

for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
