// Records src/hosts/*/fixtures/transcripts/ from the real hosts, without the machine's paths and the hosts' prompts.
// Usage: npm run build && npx tsx e2e/import-fixtures.ts
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import Database from "better-sqlite3";
import { PACKAGE_ROOT } from "../src/config/package.js";
import { World } from "./harness/index.js";
import { converse, HISTORIES } from "./import-conversation.js";

const folderOf = ({ label }) =>
  fileURLToPath(new URL(`../src/hosts/${label.replace(/-\d+$/, "")}/fixtures/transcripts`, import.meta.url));
const TABLES = ["session", "message", "part", "session_v2", "session_message"];
const MESSAGE_TYPES = ["user", "assistant", "session_meta", "message"];

const clipped = (_key, value) => (typeof value === "string" && value.length > 220 ? `${value.slice(0, 50)}…` : value);

/** Keeps every message, and of each other kind of line the plain fields of the first. */
function trimLines(text) {
  const seen = new Set();
  const plain = (object) => Object.fromEntries(Object.entries(object).filter(([, value]) => typeof value !== "object"));
  return text
    .trim()
    .split("\n")
    .flatMap((line) => {
      const entry = JSON.parse(line);
      if ([entry.type, entry.payload?.type].some((type) => MESSAGE_TYPES.includes(type)))
        return `${JSON.stringify(entry, clipped)}\n`;
      const kind = [entry.type, entry.payload?.type].join();
      if (seen.has(kind)) return [];
      seen.add(kind);
      const inner = ["payload", "attachment"].flatMap((key) => (entry[key] ? [[key, plain(entry[key])]] : []));
      return `${JSON.stringify({ ...plain(entry), ...Object.fromEntries(inner) }, clipped)}\n`;
    })
    .join("");
}

function dump(path) {
  const database = new Database(path);
  const literal = (value) => {
    if (typeof value !== "string") return String(value);
    return `'${(value.startsWith("{") ? JSON.stringify(JSON.parse(value), clipped) : value).replaceAll("'", "''")}'`;
  };
  const tables = database.prepare("SELECT name, sql FROM sqlite_schema WHERE type = 'table'").all();
  const statements = tables
    .filter(({ name }) => TABLES.includes(name))
    .flatMap(({ name, sql }) => [
      sql.replace(/\s+/g, " "),
      ...database
        .prepare(`SELECT * FROM ${name}`)
        .raw()
        .all()
        .map((row) => `INSERT INTO ${name} VALUES (${row.map(literal)})`),
    ]);
  database.close();
  return ["PRAGMA foreign_keys = OFF", ...statements, ""].join(";\n");
}

for (const history of HISTORIES) rmSync(folderOf(history), { recursive: true, force: true });
for (const history of HISTORIES) {
  const world = await World.create();
  const save = (name, text) => {
    const file = join(folderOf(history), name);
    mkdirSync(dirname(file), { recursive: true });
    const neutral = text.replaceAll(world.root, "/example").replaceAll(PACKAGE_ROOT, "/example/cortex/");
    writeFileSync(file, neutral.replace(/-?tmp[/-]cortex-e2e-\w*/g, "example"));
  };
  try {
    const { path } = await converse(world, history);
    if (path.endsWith(".db")) save(`${history.label}.sql`, dump(path));
    else {
      const names = readdirSync(path, { recursive: true }).filter((name) => name.endsWith(".jsonl"));
      for (const name of names) {
        const short = name.replace(/^-[^/]+\/|^[\d/]+\//, "");
        save(short, trimLines(readFileSync(join(path, name), "utf8")));
      }
    }
  } finally {
    await world.close();
  }
}
