import type { Context, Hono } from "hono";
import type { Config } from "../../config/schema.js";
import { Team } from "../../runtime/team.js";
import type { Environment } from "../../system/environment.js";
import { CortexError } from "../../system/errors.js";
import type { Log } from "../../system/log.js";
import { isLoopback } from "../../system/loopback.js";
import { createApp } from "../app.js";
import { offersToken } from "../auth.js";
import { serveDashboard } from "../dashboard/files.js";
import { listen } from "../listen.js";
import { byTeamToken } from "./admission.js";
import { Metrics } from "./metrics.js";
import { observer } from "./observe.js";
import { teamRoutes } from "./routes.js";

export interface TeamServer {
  url: string;
  team: Team;
  /** Stops accepting, lets the requests under way finish, and closes the database. */
  close(): Promise<void>;
}

type Probe = (http: Context) => Promise<Response>;

/** A proxy also connects over loopback, but passes on a public host name or says whom it speaks for. */
const isFromThisMachine = ({ req }: Context, listeningOn: string): boolean =>
  isLoopback(listeningOn) &&
  isLoopback(new URL(req.url).hostname) &&
  !["forwarded", "x-forwarded-for", "x-real-ip"].some((name) => req.header(name));

/** What machines ask, without a tenant's token. */
function probes({ pool, cortex }: Team, metrics: Metrics): Record<string, Probe> {
  const live: Probe = async (http) => http.json({ status: "ok" });
  const ready: Probe = (http) => pool.ping().then(() => live(http));
  return {
    "/live": live,
    "/ready": ready,
    "/health": ready,
    async "/metrics"(http) {
      const { team, http: listening } = cortex.config;
      if (team.metrics_token ? !offersToken(http, team.metrics_token) : !isFromThisMachine(http, listening.host)) {
        throw new CortexError("unauthorized", "/metrics needs the token in team.metrics_token");
      }
      await pool.ping().then(
        () => metrics.databaseUp.set(1),
        () => metrics.databaseUp.set(0),
      );
      return http.body(await metrics.registry.metrics(), 200, { "Content-Type": metrics.registry.contentType });
    },
  };
}

export function teamApp(team: Team): Hono {
  const metrics = new Metrics(team.pool);
  const open = probes(team, metrics);
  const app = createApp({
    cortex: team.cortex,
    routes: teamRoutes(team.pool),
    authenticate: byTeamToken(team),
    observe: observer(team, metrics, Object.keys(open)),
    anyHost: true,
  });
  for (const [path, probe] of Object.entries(open)) app.get(path, probe);
  serveDashboard(app, "team");
  return app;
}

/** Starts one replica on the database that `config` names. */
export async function startTeamServer(env: Environment, config: Config, log: Log): Promise<TeamServer> {
  const team = await Team.open(env, config, log);
  try {
    const listener = await listen(teamApp(team), config.http);
    return {
      url: listener.url,
      team,
      async close() {
        await listener.close(config.team.shutdown_seconds * 1000);
        await team.close();
      },
    };
  } catch (error) {
    await team.close();
    throw error;
  }
}
