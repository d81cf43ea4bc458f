import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The installed package's folder, which holds `dist/` and `plugins/`. */
export const PACKAGE_ROOT: string = fileURLToPath(new URL("../..", import.meta.url));

export const VERSION: string = JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8")).version;

/** The file that `node` runs as the `cortex` command. */
export const ENTRY: string = join(PACKAGE_ROOT, "dist", "cli", "main.js");
