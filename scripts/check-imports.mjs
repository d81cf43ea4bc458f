// Fails when a folder of src/ imports one above it, or when SQL appears outside the store.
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
  "shell",
  "replication",
  "importers",
  "recall",
  "memory",
  "store",
  "client",
  "plugin-kit",
  "model",
  "scope",
  "config",
  "text",
  "system",
];
const DATABASE_PACKAGES = /^(kysely|better-sqlite3|pg)(\/|$)/;
const IMPORT = /(?:\bfrom|^import|\bimport\()\s*"([^"]+)"/gm;

const src = resolve(process.argv[2] ?? "src");
const layerOf = (path) => relative(src, path).split(sep)[0];
const faults = [];

for (const name of readdirSync(src, { recursive: true })) {
  if (!name.endsWith(".ts") || name.endsWith(".test.ts")) continue;
  const file = join(src, name);
  const layer = layerOf(file);
  if (!LAYERS.includes(layer)) {
    faults.push(`${name}: "${layer}" is not a known layer`);
    continue;
  }
  for (const [, target] of readFileSync(file, "utf8").matchAll(IMPORT)) {
    if (target.startsWith(".")) {
      const imported = layerOf(resolve(dirname(file), target));
      if (LAYERS.indexOf(imported) < LAYERS.indexOf(layer)) faults.push(`${name}: imports upwards from ${target}`);
    } else if (layer !== "store" && DATABASE_PACKAGES.test(target)) {
      faults.push(`${name}: only src/store may import ${target}`);
    }
  }
}

for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
