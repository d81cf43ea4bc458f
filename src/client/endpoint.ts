// Where a client's requests go: to a team server that was named, or else to this home's runtime.
import { execFile } from "node:child_process";
import { ENTRY } from "../config/package.js";
import { resolvePaths } from "../config/paths.js";
import type { Environment } from "../system/environment.js";
import { CortexError } from "../system/errors.js";
import { apiAt, connect, type RuntimeConnection } from "./connect.js";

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
  open(): Promise<RuntimeConnection["call"]>;
}

const HANDSHAKE_MS = 2000;

function teamServer(url: string, token: string | undefined): Endpoint {
  const address = URL.canParse(url) ? new URL(url) : undefined;
  if (!address || !/^https?:$/.test(address.protocol) || address.username || address.password || address.search) {
    throw new CortexError("config", "the Cortex URL must be like https://cortex.example, with no user and no query");
  }
  if (!token) throw new CortexError("config", `${address.origin} needs a token: pass one, or set CORTEX_TOKEN`);
  if (!/^[!-~]+$/.test(token)) throw new CortexError("config", "the Cortex token must be ASCII without spaces");
  const call = apiAt(address.origin + address.pathname.replace(/\/+$/, ""), token);
  return { local: false, open: async () => call };
}

/** In a process of its own, because starting takes a lock that needs the native SQLite module. */
function startRuntime([program = "", ...args]: readonly string[], env: Environment): Promise<void> {
  // The application's loaders and debugger port are not for the runtime.
  const { NODE_OPTIONS: _options, ...shared } = env;
  return new Promise((resolve, reject) => {
    execFile(program, [...args, "ensure"], { env: shared }, (error, _stdout, stderr) => {
      if (!error) return resolve();
      reject(new CortexError("unavailable", `the runtime could not be started: ${stderr.trim() || error.message}`));
    });
  });
}

function localRuntime({ command, start = true }: EndpointOptions, env: Environment): Endpoint {
  const paths = resolvePaths(env);
  let starting: Promise<void> | undefined;
  return {
    local: true,
    async open() {
      let runtime = await connect(paths, HANDSHAKE_MS);
      if (!runtime && start) {
        const cortex = command ?? (env.CORTEX_BIN ? [env.CORTEX_BIN] : [process.execPath, ENTRY]);
        starting ??= startRuntime(cortex, env).finally(() => {
          starting = undefined;
        });
        await starting;
        runtime = await connect(paths, HANDSHAKE_MS);
      }
      if (!runtime) throw new CortexError("unavailable", 'no runtime answers; run "cortex doctor"');
      return runtime.call;
    },
  };
}

/** Throws a `config` error for a URL that cannot be used. A blank one is such an error, never "unset". */
export function endpointOf(options: EndpointOptions): Endpoint {
  const { env = process.env, url = env.CORTEX_URL } = options;
  if (url === undefined) return localRuntime(options, env);
  return teamServer(url.trim(), (options.token ?? (env.CORTEX_TOKEN || env.CORTEX_HTTP_TOKEN))?.trim());
}
