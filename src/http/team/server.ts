import type { Context, Hono } from "hono";
import type { Config } from "../../config/schema.js";
import { Team } from "../../runtime/team.js";
import type { Environment } from "../../system/environment.js";
import { CortexError } from "../../system/errors.js";
import type { Log } from "../../system/log.js";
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

/** What machines ask, without a tenant's token. */
function probes({ pool, cortex }: Team, metrics: Metrics): Record<string, Probe> {
  const live: Probe = async (http) => http.json({ status: "ok" });
  const ready: Probe = (http) => pool.ping().then(() => live(http));
  return {
    "/live": live,
    "/ready": ready,
    "/health": ready,
    async "/metrics"(http) {
      const { metrics_token } = cortex.config.team;
      if (metrics_token && !offersToken(http, metrics_token)) {
        throw new CortexError("unauthorized", "missing or invalid metrics token");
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
