// Where a client's requests go: to a team server that was named, or else to this home's runtime.

import { ENTRY } from "../config/package.js";
import { apiAt, type Call, type Send } from "../plugin-kit/connect.js";
import { Launcher } from "../plugin-kit/launcher.js";
import type { Environment } from "../system/environment.js";
import { CortexError } from "../system/errors.js";
import { networkFetch } from "../system/network.js";

export interface EndpointOptions {
  /** A team server. Default: `CORTEX_URL`, and without that the local runtime. */
  url?: string;
  /** The token for `url`. Default: `CORTEX_TOKEN`, then `CORTEX_HTTP_TOKEN`. */
  token?: string;
  /** The command line that runs Cortex, to start the local runtime. Default: `CORTEX_BIN`, then this package's own. */
  command?: readonly string[];
  /** `false` fails a request rather than start the local runtime. */
  start?: boolean;
  /** Default: `process.env`. */
  env?: Environment;
}

export interface Endpoint {
  local: boolean;
  /** Call it for each request: since the last one, the runtime may have idled out and another program taken its port. */
  open(): Promise<Call>;
}

const HANDSHAKE_MS = 2000;

const overNetwork =
  (env: Environment): Send =>
  async (url, method, { body, headers, signal = AbortSignal.timeout(30_000) }) => {
    const init = { method, headers, signal, body: JSON.stringify(body), redirect: "manual" as const };
    try {
      const response = await networkFetch(url, init, { env });
      return { status: response.status, text: await response.text() };
    } catch (error) {
      // "fetch failed" says nothing; its cause has the system's code.
      throw (error instanceof TypeError && error.cause) || error;
    }
  };

function teamServer(url: string, token: string | undefined, env: Environment): Endpoint {
  const address = URL.canParse(url) ? new URL(url) : undefined;
  if (!address || !/^https?:$/.test(address.protocol) || address.username || address.password || address.search) {
    throw new CortexError("config", "the Cortex URL must be like https://cortex.example, with no user and no query");
  }
  if (!token) throw new CortexError("config", `${address.origin} needs a token: pass one, or set CORTEX_TOKEN`);
  if (!/^[!-~]+$/.test(token)) throw new CortexError("config", "the Cortex token must be ASCII without spaces");
  const call = apiAt(address.origin + address.pathname.replace(/\/+$/, ""), token, overNetwork(env));
  return { local: false, open: async () => call };
}

/** Throws a `config` error for a URL that cannot be used. A blank one is such an error, never "unset". */
export function endpointOf(options: EndpointOptions): Endpoint {
  const { env = process.env, url = env.CORTEX_URL } = options;
  const token = options.token ?? (env.CORTEX_TOKEN || env.CORTEX_HTTP_TOKEN);
  if (url !== undefined) return teamServer(url.trim(), token?.trim(), env);
  const command = options.command ?? (env.CORTEX_BIN ? [env.CORTEX_BIN] : [process.execPath, ENTRY]);
  const launcher = new Launcher(command, env);
  return { local: true, open: async () => (await launcher.reach(HANDSHAKE_MS, options.start)).call };
}
