// Runs every part of an installed command, and finds every package that any part names.
import { existsSync, readFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { join } from "node:path";

const folder = process.argv[2];
const fromCommand = createRequire(join(folder, "main.js"));
/** An `import`, or a call of `require` or of what `createRequire` returns. */
const LOADED =
  /(?:\b__import\(|\b(?:__)?require\d*\(|createRequire\d*\((?:[^()]|\([^()]*\))*\)\()\s*"([\w@./:-]+)"\s*\)/g;
/** Libraries try these, and do without. */
const OPTIONAL = ["pg-native"];

const packages = new Set();
// The bundler breaks long lines, even inside a string.
const text = readFileSync(join(folder, "parts.js"), "utf8").replaceAll("\\\n", "");
for (const match of text.matchAll(LOADED)) {
  const [, name] = match;
  // A compiler holds such calls as text, for the code that it writes.
  const quoted = /["'`][^;"'`]{0,30}$/.test(text.slice(match.index - 31, match.index).replace(/.*"\),/s, ""));
  if (!quoted && !name.startsWith(".") && !isBuiltin(name) && !OPTIONAL.includes(name)) packages.add(name);
}
// The entries have a file of their own, and set to work when they are run.
const { places } = JSON.parse(readFileSync(join(folder, "parts.json"), "utf8"));
const parts = Object.keys(places).filter((name) => !existsSync(join(folder, name)));
for (const name of packages) fromCommand.resolve(name);
for (const name of parts) fromCommand("./load-part.js").loadPart(name);
console.log(JSON.stringify({ parts: parts.length, packages: [...packages] }));
