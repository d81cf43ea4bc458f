import { readFileSync } from "node:fs";
import type { Paths } from "../config/paths.js";
import { attempt } from "../system/errors.js";

/**
 * What the running runtime publishes in `paths.runtimeFile`, of mode 0600, as `name=value` lines that a shell can read.
 *
 * Whatever holds the port may be another program, so a client sends no token and no text until it has called
 * `GET /health` with the header `x-cortex-challenge: <challenge>` and got `<proof>` back in `x-cortex-proof`.
 * Both are random and new at each start, and the proof is given only for the right challenge.
 */
export interface RuntimeRecord {
  pid: string;
  /** Ready for a URL: loopback for a wildcard address, and in brackets for IPv6. */
  host: string;
  port: string;
  token: string;
  challenge: string;
  proof: string;
  version: string;
  /** `auto` when a plugin started it, `foreground` when a person did. */
  mode: string;
}

export const CHALLENGE_HEADER = "x-cortex-challenge";
export const PROOF_HEADER = "x-cortex-proof";

/** The text of one of the home's files, or "" when it cannot be read: a runtime that stops removes its record. */
export const textAt = (path: string): string => attempt(() => readFileSync(path, "utf8")) ?? "";

/** The record outlives a runtime that was killed: only the handshake shows that one is there. */
export function readRuntimeRecord(paths: Paths): RuntimeRecord | undefined {
  const lines = textAt(paths.runtimeFile).matchAll(/^(\w+)=(.*)$/gm);
  const record: Partial<RuntimeRecord> = Object.fromEntries([...lines].map(([, name, value]) => [name, value]));
  return record.port && record.proof ? (record as RuntimeRecord) : undefined;
}
