// Shipped as dist/cli/load-part.js. It runs each part of the bundle once, when one of its exports is first used.
const { openSync, readFileSync, readSync } = require("node:fs");
const { pathToFileURL } = require("node:url");
const { Script } = require("node:vm");

/** `places` has each part's offset and length in `parts.js`, and then in `parts.compiled`. */
const { builtBy, places } = JSON.parse(readFileSync(`${__dirname}/parts.json`, "utf8"));
// The files stay open, so that a process can go on loading its own version after the package has been upgraded.
const sources = openSync(`${__dirname}/parts.js`);
// V8 itself refuses code that was compiled under other flags, and then parses the source.
let compiled =
  builtBy === [process.version, process.platform, process.arch].join() && openSync(`${__dirname}/parts.compiled`);
/** What `import.meta.url` is in every part. */
const url = pathToFileURL(__filename).href;
const loaded = new Map();
const deferred = new Map();

let scratch = Buffer.alloc(0);

/** Valid until the next call. A buffer for each part would leave a few megabytes with the allocator. */
function read(file, offset, length) {
  if (scratch.length < length) scratch = Buffer.allocUnsafeSlow(Math.max(length, 512 * 1024));
  return scratch.subarray(0, readSync(file, scratch, 0, length, offset));
}

function loadPart(name) {
  if (!loaded.has(name)) {
    const [offset, length, ...ofCompiled] = places[name];
    const source = read(sources, offset, length).toString();
    const cachedData = compiled ? read(compiled, ...ofCompiled) : undefined;
    const script = new Script(source, { filename: `cortex:${name}`, cachedData });
    if (script.cachedDataRejected) compiled = false;
    const module = { exports: {} };
    script.runInThisContext()(module, requireFromPart, url, (target) => import(target));
    loaded.set(name, module.exports);
  }
  return loaded.get(name);
}

/** Stands for a part's exports. The first use loads the part, and later ones no longer pass through the proxy. */
function defer(name) {
  const get = (_target, key) => Object.setPrototypeOf(standIn, loadPart(name))[key];
  const standIn = Object.create(new Proxy({}, { get }));
  deferred.set(name, standIn);
  return standIn;
}

/** A static import names a `chunk-` part, and `import()` any other. */
function requireFromPart(specifier) {
  if (!specifier.startsWith("./")) return require(specifier);
  const name = specifier.slice(2);
  return name.startsWith("chunk-") ? (deferred.get(name) ?? defer(name)) : loadPart(name);
}

module.exports = { loadPart };
