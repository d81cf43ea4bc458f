import { execFile } from "node:child_process";
import { ENTRY } from "../../config/package.js";
import type { Environment } from "../../system/environment.js";
import { CortexError } from "../../system/errors.js";
import type { Finding } from "../../system/finding.js";

const TIMEOUT_MS = 120_000;

/** `diagnose` for the runtime, in another process: reading the whole database would hold up every hook meanwhile. */
export async function diagnoseApart(env: Environment, directory: string, explicitScope?: string): Promise<Finding[]> {
  const args = [ENTRY, "doctor", "--json", ...(explicitScope === undefined ? [] : [`--scope=${explicitScope}`])];
  // It exits with 1 when it finds a fault, so only its output tells whether it ran.
  const output = await new Promise<string>((resolve) => {
    execFile(
      process.execPath,
      args,
      { env, cwd: directory, timeout: TIMEOUT_MS, windowsHide: true },
      (_error, stdout) => resolve(stdout),
    );
  });
  const { findings, error = "it did not finish" } = JSON.parse(output || "{}");
  if (!findings) throw new CortexError("unavailable", `cortex doctor failed: ${error}`);
  return findings;
}
