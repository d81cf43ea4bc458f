import type { Importer } from "./importer.js";

/** The first that recognises a file reads it. */
export const IMPORTERS: readonly Importer[] = [];
