// Replaces dist/cli with a bundle, since loading the program is most of what a command does. esbuild splits it into
// parts at each `import()`, which it can do only for ES modules. Node is slow to load those, so each part then becomes
// a function that load-part.cjs runs. Hence no module may use `await` at its top level, and none is run unless one of
// its exports is used.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Script } from "node:vm";
import { build, transform } from "esbuild";
import "./bundle-plugins.mjs";

const OUT = "dist/cli";
/** These load files from their own folders, or are CommonJS and imported lazily. Users install no other for the command. */
const EXTERNAL = ["better-sqlite3", "open", "proper-lockfile", "undici"];
const SDK = "node_modules/@modelcontextprotocol/server/dist";
/** As entries, these get parts of their own. The SDK's validator is large and seldom used, unlike the helpers that it shares. */
const APART = readdirSync(SDK).flatMap((name) =>
  /^(ajvProvider|chunk|dialects)-.*mjs$/.test(name) ? join(SDK, name) : [],
);

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
for (const name of EXTERNAL) if (!(name in dependencies)) throw new Error(`${name} must be among the "dependencies"`);

/** Modules that another starts as a thread or a process. It expects them beside itself. */
const started = readdirSync("src", { recursive: true })
  .filter((name) => name.endsWith(".ts") && !name.endsWith(".test.ts"))
  .flatMap((name) =>
    [...readFileSync(join("src", name), "utf8").matchAll(/new URL\("(\.\/[\w-]+)\.js", import\.meta\.url\)/g)].map(
      ([, sibling]) => join("src", dirname(name), `${sibling}.ts`),
    ),
  );

/** `z.locales` would put some fifty languages of messages into every start. Zod loads English by another way. */
const withoutLocales = {
  name: "without-locales",
  setup: (bundler) =>
    bundler.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({ contents: "export {}" })),
};

const ownSources = {
  name: "own-sources",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      loader: "ts",
      contents: readFileSync(path, "utf8")
        // Users' hooks and `open` are ES modules outside the bundle, which only Node's own `import()` loads.
        .replace(/\bimport\((?=[\w`]|"open")/g, "__import("),
    })),
};

rmSync(OUT, { recursive: true, force: true });
const entries = ["src/cli/main.ts", "src/cli/cold-hook.ts", "src/cli/windows-hook.ts", ...started];
const { metafile, outputFiles } = await build({
  entryPoints: [
    ...entries.map((file) => ({ in: file, out: basename(file, ".ts") })),
    ...APART.map((name, index) => ({ in: name, out: `apart-${index}` })),
  ],
  write: false,
  outdir: OUT,
  plugins: [withoutLocales, ownSources],
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  // `pg` never loads `pg-native` unless it is asked to.
  external: [...EXTERNAL, "pg-native"],
  define: { __filename: "__url", "import.meta.url": "__url" },
  legalComments: "none",
  metafile: true,
  logLevel: "warning",
});

// Bundled, such a package would have only a default export, which the type checker cannot know.
for (const { entryPoint } of Object.values(metafile.outputs)) {
  if (metafile.inputs[entryPoint]?.format === "cjs")
    throw new Error(`${entryPoint} is CommonJS and imported lazily: add its package to EXTERNAL`);
}

mkdirSync(OUT, { recursive: true });
writeFileSync(join(OUT, "package.json"), '{ "type": "commonjs" }\n');
copyFileSync("scripts/load-part.cjs", join(OUT, "load-part.js"));
for (const name of entries.map((file) => `${basename(file, ".ts")}.js`)) {
  const starter = `#!/usr/bin/env node\nrequire("./load-part.js").loadPart("${name}");\n`;
  writeFileSync(join(OUT, name), starter, { mode: 0o755 });
}

/**
 * esbuild would export each name through two getters, which made ranking twice as slow. Only a name that may be
 * assigned again, or that belongs to another part, needs one.
 */
function withPlainExports(text) {
  const namesOf = (pattern) => new Set([...text.matchAll(pattern)].map(([, name]) => name));
  const declared = namesOf(/^(?:(?:async )?function\*? |var (?=[\w$]+ = ))([\w$]+)/gm);
  const assigned = namesOf(/(?<!(?:var|let|const) |[.\w$])([\w$]+)(?: [-+*/|?&]{0,2}= |\+\+|--)/g);
  return text.replace(/^export \{([^}]+)\};\n$(?!\n|.)/m, (_, list) => {
    const fields = list.split(",").map((each) => {
      const [local, name = local] = each.trim().split(" as ");
      return declared.has(local) && !assigned.has(local) ? `${name}: ${local}` : `get ${name}() { return ${local}; }`;
    });
    return `module.exports = { __esModule: true, ${fields.join()} };`;
  });
}

const PART_VARIABLE = /\bimport_chunk_\w+/g;
const parts = await Promise.all(
  outputFiles.map(async ({ path, text }) => {
    const name = basename(path);
    const { code } = await transform(withPlainExports(text), {
      sourcefile: name,
      format: "cjs",
      target: "node20",
      supported: { "dynamic-import": false },
      // Cortex's own names are kept, for stack traces.
      minifyIdentifiers: Object.keys(metafile.outputs[`${OUT}/${name}`].inputs).every((file) =>
        file.includes("node_modules"),
      ),
      minifyWhitespace: true,
      minifySyntax: true,
      lineLimit: 200,
    });
    // esbuild names each use of another part after that part's file, which comes to a twentieth of the bundle.
    const used = [...new Set(code.match(PART_VARIABLE))];
    const short = code.replace(PART_VARIABLE, (variable) => `$p${used.indexOf(variable)}`);
    const source = `(function(module,require,__url,__import){"use strict";${short}});\n`;
    return {
      name,
      source: Buffer.from(source),
      compiled: new Script(source, { filename: `cortex:${name}` }).createCachedData(),
    };
  }),
);
const places = {};
let [sourceAt, compiledAt] = [0, 0];
for (const { name, source, compiled } of parts) {
  places[name] = [sourceAt, source.length, compiledAt, compiled.length];
  sourceAt += source.length;
  compiledAt += compiled.length;
}
const builtBy = [process.version, process.platform, process.arch].join();
writeFileSync(join(OUT, "parts.json"), JSON.stringify({ builtBy, places }));
writeFileSync(join(OUT, "parts.js"), Buffer.concat(parts.map(({ source }) => source)));
writeFileSync(join(OUT, "parts.compiled"), Buffer.concat(parts.map(({ compiled }) => compiled)));

const packages = new Set(
  Object.keys(metafile.inputs).flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []),
);
// Its patterns are in src/text/secrets/token-shapes.generated.ts.
packages.add("node_modules/@secretlint/secretlint-rule-preset-recommend");
const notices = [...packages].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`${name} ${version} (${license})`, ...texts.map((file) => readFileSync(join(folder, file), "utf8"))].join(
    "\n\n",
  );
});
writeFileSync(join(OUT, "THIRD-PARTY-LICENSES.txt"), notices.join(`\n${"-".repeat(80)}\n`));
