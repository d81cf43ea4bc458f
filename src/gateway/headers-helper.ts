// `headersHelper`: a command that prints a remote server's headers, such as a token that lasts for minutes.
import type { FetchLike } from "@modelcontextprotocol/client";
import { z } from "zod";
import { attempt, CortexError } from "../system/errors.js";
import { runProgram } from "../system/run-program.js";
import type { HeadersHelper } from "./definition.js";

const TIMEOUT_MS = 10_000;
const STDERR_TAIL_CHARS = 500;

async function run({ command, cwd, env }: HeadersHelper): Promise<Headers> {
  const shell = process.platform === "win32" ? ["cmd.exe", "/d", "/s", "/c"] : ["/bin/sh", "-c"];
  const { code, failure, stdout, stderr } = await runProgram([...shell, command], { cwd, env, timeoutMs: TIMEOUT_MS });
  if (code !== 0) {
    const said = stderr.trim() && `: ${stderr.trim().slice(-STDERR_TAIL_CHARS)}`;
    throw new CortexError("unavailable", `its headersHelper ${failure ?? `exited with code ${code}`}${said}`);
  }
  // A parser's message would quote the output, which is a secret.
  const headers = attempt(() => new Headers(z.record(z.string(), z.string()).parse(JSON.parse(stdout))));
  if (headers) return headers;
  throw new CortexError("unavailable", "its headersHelper must print a JSON object of header names and texts");
}

/**
 * Adds the helper's headers to each request. It runs at the first one, and again when the server refuses what it
 * printed earlier. The values are added to `secrets`.
 */
export function withHelperHeaders(helper: HeadersHelper, secrets: string[], next: FetchLike): FetchLike {
  let printed: Promise<Headers> | undefined;
  const ask = async (): Promise<Headers> => {
    const headers = await run(helper).catch((error) => {
      printed = undefined;
      throw error;
    });
    for (const [, value] of headers) secrets.push(value, value.replace(/^\w+ /, ""));
    return headers;
  };
  return async (url, init) => {
    for (let mayRenew = printed !== undefined; ; mayRenew = false) {
      printed ??= ask();
      const used = printed;
      const own = await used;
      const headers = new Headers(init?.headers);
      for (const [name, value] of own) headers.set(name, value);
      const response = await next(url, { ...init, headers });
      const { status } = response;
      if ((status !== 401 && status !== 403) || !(mayRenew || own.has("authorization"))) return response;
      await response.body?.cancel();
      // A login would not help, since the helper's header replaces its token.
      if (!mayRenew) throw new CortexError("forbidden", `it refuses the headers of its headersHelper (${status})`);
      if (printed === used) printed = undefined;
    }
  };
}
