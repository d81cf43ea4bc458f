// Bundles each src/hosts/HOST/plugin/index.ts into plugins/HOST/cortex.ts, the one file that setup copies into the host.
// The result is plain JavaScript, under the extension that all hosts load.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { build } from "esbuild";

for (const host of readdirSync("src/hosts")) {
  const entry = `src/hosts/${host}/plugin/index.ts`;
  if (!existsSync(entry)) continue;
  const { metafile } = await build({
    entryPoints: [entry],
    outfile: `plugins/${host}/cortex.ts`,
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20",
    charset: "utf8",
    // Setup recognises an installed plugin by the comment that it opens with.
    banner: {
      js: `${/^(\/\/.*\n)*/.exec(readFileSync(entry, "utf8"))[0]}// Built from ${entry}, which has the comments.`,
    },
    metafile: true,
    logLevel: "warning",
  });
  // A host loads its plugin at every start, and users read it before they trust it.
  const library = Object.keys(metafile.inputs).find((file) => !file.startsWith("src/"));
  if (library) throw new Error(`${entry} would bundle ${library}; a plugin may import only types from a package`);
}
