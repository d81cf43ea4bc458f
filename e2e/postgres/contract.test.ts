import { describe } from "vitest";
import { openPostgres } from "../../src/store/postgres/store.js";
import { storeContract } from "../../test/support/store-contract.js";
import { clusterForFile } from "./support.js";

const cluster = clusterForFile();

// Each test is a new tenant of one database, so it also runs beside the same ids of all the tests before it.
describe.each(["superuser", "owner"] as const)("PostgreSQL as the %s", (as) => {
  let url: string | undefined;
  let tenants = 0;
  storeContract(async () => {
    url ??= await cluster.createDatabase({ as });
    const database = await openPostgres(url);
    return { ...database.storeOf(`tenant-${++tenants}`), close: database.close };
  });
});
