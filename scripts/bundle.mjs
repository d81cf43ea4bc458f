// Replaces dist/cli with a bundle. Node otherwise resolves and compiles some 900 modules at each start, which
// doubles the time of every command and costs the runtime a fifth of its memory. What is imported lazily stays lazy.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { build } from "esbuild";
import "./bundle-plugins.mjs";

const OUT = "dist/cli";
/** These load files from their own folders, or are CommonJS and imported lazily. Users install no other for the command. */
const EXTERNAL = ["better-sqlite3", "onnxruntime-node", "open", "proper-lockfile"];

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
for (const name of EXTERNAL) if (!(name in dependencies)) throw new Error(`${name} must be among the "dependencies"`);

/** Modules that another starts as a thread or a process. It expects them beside itself, where all chunks are. */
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

rmSync(OUT, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ["src/cli/main.ts", "src/cli/cold-hook.ts", ...started].map((file) => ({
    in: file,
    out: basename(file, ".ts"),
  })),
  outdir: OUT,
  plugins: [withoutLocales],
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  // `pg` never loads `pg-native` unless it is asked to.
  external: [...EXTERNAL, "pg-native"],
  // For the CommonJS packages in the bundle.
  banner: {
    js: 'import{createRequire as __require_from}from"node:module";const require=__require_from(import.meta.url);',
  },
  define: { __filename: "import.meta.url" },
  // Names are kept, for stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
  legalComments: "none",
  metafile: true,
  logLevel: "warning",
});

// Bundled, such a package would have only a default export, which the type checker cannot know.
for (const { entryPoint } of Object.values(metafile.outputs)) {
  if (metafile.inputs[entryPoint]?.format === "cjs")
    throw new Error(`${entryPoint} is CommonJS and imported lazily: add its package to EXTERNAL`);
}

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
