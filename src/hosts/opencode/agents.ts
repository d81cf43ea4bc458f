import type { Extension } from "./extension.js";

export const agentsExtension: Extension = () => ({});
