import { readdirSync } from "node:fs";
import { join } from "node:path";

export const FIXTURES = join(import.meta.dirname, "fixtures");
export const VERSIONS = readdirSync(FIXTURES);

/** An export's entries, without the header that names its format. */
export const linesOf = (file) =>
  file
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => JSON.parse(line));
