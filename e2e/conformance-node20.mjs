// Lets the conformance suite start on Node 20. It imports `globSync` from "fs", which came with Node 22 and which
// only its `tier-check` command calls.
import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

const FS = 'data:text/javascript,export * from "node:fs"; export const globSync = undefined;';

export function resolve(specifier, context, next) {
  const isSuite = context.parentURL?.includes("/@modelcontextprotocol/conformance/");
  return next(isSuite && specifier === "fs" ? FS : specifier, context);
}

if (isMainThread) register(import.meta.url);
