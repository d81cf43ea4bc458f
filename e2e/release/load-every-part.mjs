// Imports every lazily loaded part of an installed command, and finds every package that any part names.
import { readdirSync, readFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const folder = process.argv[2];
const { resolve } = createRequire(join(folder, "main.js"));
/** An `import`, or a call of `require` or of what `createRequire` returns. */
const LOADED =
  /(?:\bimport\(|\b(?:__)?require\d*\(|createRequire\d*\((?:[^()]|\([^()]*\))*\)\()\s*"([\w@./:-]+)"\s*\)/g;
/** Libraries try these, and do without. */
const OPTIONAL = ["pg-native"];

const parts = new Set();
const packages = new Set();
for (const file of readdirSync(folder).filter((name) => name.endsWith(".js"))) {
  // The bundler breaks long lines, even inside a string.
  const text = readFileSync(join(folder, file), "utf8").replaceAll("\\\n", "");
  for (const match of text.matchAll(LOADED)) {
    const [, name] = match;
    // A compiler holds such calls as text, for the code that it writes.
    const quoted = /["'`][^;"'`]{0,30}$/.test(text.slice(match.index - 31, match.index));
    if (name.startsWith("./") && match[0].startsWith("import")) parts.add(name);
    else if (!quoted && !name.startsWith(".") && !isBuiltin(name) && !OPTIONAL.includes(name)) packages.add(name);
  }
}
for (const name of packages) resolve(name);
for (const name of parts) await import(pathToFileURL(join(folder, name)));
console.log(JSON.stringify({ parts: parts.size, packages: [...packages] }));
