import { afterAll, beforeAll, onTestFinished } from "vitest";
import { openPostgres } from "../../src/store/postgres/store.js";
import { type Cluster, startCluster } from "./cluster.js";

/** One cluster for the tests of a file. Call it at the top of the file, and use it inside tests and hooks. */
export function clusterForFile() {
  const cluster = {} as Cluster;
  beforeAll(async () => void Object.assign(cluster, await startCluster()));
  afterAll(() => cluster.remove?.());
  return cluster;
}

/** Opens the database at `url` until the test ends. */
export async function tempDatabase(url, options?) {
  const database = await openPostgres(url, options);
  onTestFinished(() => database.close());
  return database;
}
