import { execFile } from "node:child_process";
import { onTestFinished } from "vitest";
import { ENTRY } from "../../src/config/package.js";
import { stopRuntime } from "../../src/runtime/control.js";
import { tempHome } from "./home.js";

/** Runs the built command in a throw-away home. A runtime that it starts is stopped when the test ends. */
export function tempCli(config = {}) {
  const home = tempHome(config);
  onTestFinished(async () => void (await stopRuntime(home.paths)));
  const run = (args, { cwd = home.home, env = {}, input = "" } = {}) =>
    new Promise((resolve) => {
      const options = { cwd, env: { ...home.env, ...env }, maxBuffer: 2 ** 28 };
      const child = execFile(process.execPath, [ENTRY, ...args], options, (_error, stdout, stderr) =>
        resolve({ code: child.exitCode, stdout, stderr }),
      );
      child.stdin.on("error", () => undefined).end(input);
    });
  /** The command's `--json` result; throws when it fails. */
  const json = async (args, options?) => {
    const { code, stdout, stderr } = await run([...args, "--json"], options);
    if (code !== 0) throw new Error(`cortex ${args.join(" ")} exited with ${code}: ${stderr}`);
    return JSON.parse(stdout);
  };
  return { ...home, run, json };
}
