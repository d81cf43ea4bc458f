// Reads the built package as its importers see it.
import { readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { PACKAGE_ROOT } from "../../src/config/package.js";

export const manifest = JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8"));

/** Each module of `exports`, with its built file. */
export const ENTRIES = Object.entries<string>(manifest.exports)
  .filter(([, file]) => file.endsWith(".js"))
  .map(([name, file]) => ({ name: join(manifest.name, name), file: join(PACKAGE_ROOT, file) }));

/** A hook can reach these, but they are Cortex's own parts and promise nothing. */
const OPAQUE = ["Ledger", "Recall", "Config"];
const DECLARED = /^(?:export )?(?:declare )?(?:abstract )?(?:interface|type|class|function|const|enum) (\w+)/;
const LISTED = /^(import|export) (?:type )?\{([^}]*)\} from "(\.[^"]+)"/;

export const typesOf = (file: string): string => file.replace(/\.js$/, ".d.ts");
export const withoutComments = (file: string): string =>
  readFileSync(file, "utf8").replace(/^[ \t]*\/\*[\s\S]*?\*\/\n|^[ \t]*\/\/.*\n/gm, "");

/** The compiler starts each top-level statement, and nothing else that is a word, in the first column. */
const statementsOf = (file: string): string[] => withoutComments(typesOf(file)).split(/\n(?=\w)/);

function listedIn(file: string) {
  return statementsOf(file).flatMap((statement) => {
    const [, keyword, list = "", path = ""] = LISTED.exec(statement) ?? [];
    return [...list.matchAll(/(?:type )?(\w+)(?: as (\w+))?/g)].map(([, name, alias = name]) => {
      return { keyword, name, alias, from: resolve(dirname(file), path) };
    });
  });
}

/** The names that a module exports, and as `.name` the members of every type that they refer to, in whatever file. */
export function publicNames(entry: string): string[] {
  const exported = [
    ...statementsOf(entry).flatMap(
      (statement) => (statement.startsWith("export") && DECLARED.exec(statement)?.[1]) || [],
    ),
    ...listedIn(entry).flatMap(({ keyword, alias }) => (keyword === "export" ? alias : [])),
  ];
  const found = new Set<string>();
  const seen = new Set<string>();
  function visit(file: string, name: string): void {
    if (OPAQUE.includes(name) || seen.has(`${file} ${name}`)) return;
    seen.add(`${file} ${name}`);
    const elsewhere = listedIn(file).find(({ alias }) => alias === name);
    if (elsewhere) visit(elsewhere.from, elsewhere.name);
    for (const statement of statementsOf(file).filter((each) => DECLARED.exec(each)?.[1] === name)) {
      found.add(statement.replace(/^(export )?(declare )?|^ +private .*\n/gm, "").trim());
      for (const [word] of statement.matchAll(/(?<![\w"])\w+(?![\w"]|\??:|\()/g)) visit(file, word);
      for (const [, path, inline] of statement.matchAll(/import\("(\.[^"]+)"\)\.(\w+)/g)) {
        visit(resolve(dirname(file), path), inline);
      }
    }
  }
  for (const name of exported) visit(entry, name);
  const members = [...found].join("\n").matchAll(/^ +(?:readonly )?(\w+)\??[:(<]/gm);
  return [...exported, ...[...members].map(([, name]) => `.${name}`)];
}
