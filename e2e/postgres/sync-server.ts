import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { promisify } from "node:util";
import { FULL_ACCESS } from "../../src/memory/access.js";
import { httpRemote } from "../../src/replication/sync/remote.js";
import { tempDir } from "../../test/support/home.js";
import type { TestServer } from "../../test/support/sync/team.js";
import type { Cluster } from "./cluster.js";
import { tempTeamServer } from "./support.js";

const run = promisify(execFile);

/** A new tenant of a real team server, over HTTP. A restore is `pg_restore` into a new database, with a new server. */
export async function serverOnPostgres(cluster: Cluster, databaseUrl: string): Promise<TestServer> {
  const tenant = randomUUID();
  const start = (url) => tempTeamServer(url, { team: { rate_limit: 0 } });
  let server = await start(databaseUrl);
  return {
    get ledger() {
      return server.team.as(tenant, FULL_ACCESS).ledger;
    },
    async remote(role, scopes = ["*"], name) {
      const { token } = await server.member({ tenant, role, scopes, name });
      const now = () => httpRemote({ url: server.url, token });
      return {
        pull: (request) => now().pull(request),
        push: (request) => now().push(request),
        merge: (from, into) => now().merge(from, into),
      };
    },
    async backup() {
      const file = join(tempDir(), "cortex.dump");
      await run(cluster.program("pg_dump"), ["--format=custom", `--file=${file}`, databaseUrl]);
      return async () => {
        const restored = await cluster.createDatabase();
        await run(cluster.program("pg_restore"), ["--no-owner", "--no-acl", `--dbname=${restored}`, file]);
        server = await start(restored);
      };
    },
  };
}
