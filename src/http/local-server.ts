import { CHALLENGE_HEADER, PROOF_HEADER } from "../client/runtime-file.js";
import type { Environment } from "../config/paths.js";
import { CortexError } from "../diagnostics/errors.js";
import { Runtime } from "../runtime/runtime.js";
import { createApp } from "./app.js";
import { byLocalToken } from "./auth.js";
import { listen } from "./listen.js";
import { isLoopback } from "./origin.js";
import { localRoutes } from "./routes/index.js";

export interface LocalServer {
  url: string;
  runtime: Runtime;
  close(): Promise<void>;
}

/** Starts this home's runtime and its HTTP door. */
export async function startLocalServer(env: Environment, { auto = false, noAuth = false } = {}): Promise<LocalServer> {
  const runtime = await Runtime.open(env, auto);
  try {
    const { cortex } = runtime;
    const address = cortex.config.http;
    if (noAuth && !isLoopback(address.host)) {
      throw new CortexError("invalid_request", `--no-auth is for loopback only, but http.host is ${address.host}`);
    }
    const app = createApp({
      cortex,
      routes: localRoutes(runtime),
      authenticate: byLocalToken(cortex, runtime.token),
      noAuth,
    });
    app.get("/health", (http) => {
      http.header(PROOF_HEADER, runtime.answer(http.req.header(CHALLENGE_HEADER)));
      return http.json({ status: "ok" });
    });
    const listener = await listen(app, address, () => runtime.presence.request());
    runtime.announce(listener.host, listener.port);
    return {
      url: listener.url,
      runtime,
      async close() {
        await listener.close();
        await runtime.close();
      },
    };
  } catch (error) {
    await runtime.close();
    throw error;
  }
}
