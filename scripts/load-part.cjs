// Shipped as dist/cli/load-part.js. It runs the parts of the bundle, each once. Node's `require` would look each one up
// on the disk and parse it in full; here V8 is given what it compiled during the build, if that ran on this Node.
const { existsSync, readFileSync } = require("node:fs");
const { pathToFileURL } = require("node:url");
const { Script } = require("node:vm");

const PARTS = `${__dirname}/parts`;
const COMPILED = `${__dirname}/compiled/${process.version}-${process.platform}-${process.arch}`;
const hasCompiled = existsSync(COMPILED);
/** What `import.meta.url` is in every part. */
const url = pathToFileURL(__filename).href;
const loaded = new Map();

/** V8 ignores `cachedData` that was made under other flags. */
const compile = (name, cachedData) =>
  new Script(readFileSync(`${PARTS}/${name}`, "utf8"), { filename: `${PARTS}/${name}`, cachedData });

/** `specifier` is `./NAME` for a part; anything else is Node's to find. */
function loadPart(specifier) {
  if (!specifier.startsWith("./")) return require(specifier);
  if (!loaded.has(specifier)) {
    const name = specifier.slice(2);
    const module = { exports: {} };
    const run = compile(name, hasCompiled ? readFileSync(`${COMPILED}/${name}`) : undefined).runInThisContext();
    run(module, loadPart, url, (target) => import(target));
    loaded.set(specifier, module.exports);
  }
  return loaded.get(specifier);
}

module.exports = { COMPILED, compile, loadPart };
