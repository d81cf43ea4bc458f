import { asUser } from "../memory/user-scope.js";
import { CHALLENGE_HEADER, PROOF_HEADER } from "../plugin-kit/record.js";
import { besideUserScope } from "../recall/user-scope.js";
import { BulkProcess } from "../runtime/bulk/bulk.js";
import { STOP_PATH } from "../runtime/control.js";
import { Runtime } from "../runtime/runtime.js";
import type { Environment } from "../system/environment.js";
import { CortexError } from "../system/errors.js";
import { isLoopback } from "../system/loopback.js";
import { createApp } from "./app.js";
import { offersToken } from "./auth.js";
import { serveDashboard } from "./dashboard/files.js";
import { SignIns, signInLink } from "./dashboard/sign-in.js";
import { listen } from "./listen.js";
import { serveLookUp } from "./look-up.js";
import { localRoutes } from "./routes/index.js";

export interface LocalServer {
  url: string;
  runtime: Runtime;
  /** A new link that signs one browser in to the dashboard. */
  dashboardLink(): string;
  close(): Promise<void>;
}

/** Starts this home's runtime and its HTTP door. Only the built command can have a `bulkProcess`. */
export async function startLocalServer(
  env: Environment,
  { auto = false, noAuth = false, bulkProcess = false } = {},
): Promise<LocalServer> {
  const runtime = await Runtime.open(env, auto);
  try {
    const bulk = bulkProcess ? new BulkProcess(runtime.cortex.env, () => runtime.hooks.flush()) : undefined;
    const cortex = { ...runtime.cortex, bulk };
    const address = cortex.config.http;
    if (noAuth && !isLoopback(address.host)) {
      throw new CortexError("invalid_request", `--no-auth is for loopback only, but http.host is ${address.host}`);
    }
    const signIns = new SignIns();
    // Whoever signed in to the dashboard is the person, so they also reach their own scope, as their commands do.
    const person = {
      ...cortex,
      ledger: asUser(cortex.ledger),
      searcher: besideUserScope(cortex.searcher, cortex.recall, cortex.config.recall.max_bytes),
    };
    const app = createApp({
      cortex,
      routes: localRoutes(runtime, signIns),
      authenticate: async (http) =>
        offersToken(http, runtime.token) ? cortex : signIns.admits(http) ? person : undefined,
      noAuth,
    });
    serveDashboard(app, "local");
    app.get("/health", (http) => {
      http.header(PROOF_HEADER, runtime.answer(http.req.header(CHALLENGE_HEADER)));
      return http.json({ status: "ok" });
    });
    serveLookUp(app, runtime);
    app.post(STOP_PATH, (http) => {
      if (!offersToken(http, runtime.token)) throw new CortexError("unauthorized", "this needs the local token");
      runtime.finish("it was asked to");
      return http.json({ status: "stopping" });
    });
    const listener = await listen(app, address, () => runtime.presence.request());
    runtime.announce(listener.host, listener.port);
    return {
      url: listener.url,
      runtime,
      dashboardLink: () => signInLink(listener.url, signIns.issueCode()),
      async close() {
        await listener.close();
        cortex.bulk?.release();
        await runtime.close();
      },
    };
  } catch (error) {
    await runtime.close();
    throw error;
  }
}
