import { readFileSync } from "node:fs";
import { defineConfig, type Plugin } from "vite";

/** The bundle holds copies of these packages, whose licences ask to go with them. */
const licences: Plugin = {
  name: "licences",
  generateBundle() {
    const texts = ["preact", "diff"].map(
      (name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`,
    );
    this.emitFile({ type: "asset", fileName: "THIRD-PARTY-LICENSES.txt", source: texts.join("\n\n") });
  },
};

export default defineConfig({
  // Relative, so that a proxy can serve it under any path.
  base: "./",
  plugins: [licences],
  logLevel: "warn",
  build: {
    outDir: "../dist/dashboard",
    emptyOutDir: true,
    target: "es2023",
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    modulePreload: false,
    reportCompressedSize: false,
  },
});
