import { existsSync } from "node:fs";
import { isSyncConfigured } from "../../config/sections/sync.js";
import { type SyncStatus, syncStatus } from "../../memory/sync/status.js";
import { PROTOCOL } from "../../model/sync.js";
import { configuredServer, httpRemote, type Server } from "../../replication/sync/remote.js";
import { codeOf, messageOf } from "../../system/errors.js";
import { type Finding, fail, ok, warn } from "../../system/finding.js";
import { openLocalStore } from "../open-store.js";
import type { Check } from "./check.js";

const area = "sync";
const PROBE_MS = 5000;

/** Pulls an empty list of scopes, which checks the address and the token without moving any data. */
async function probe(server: Server): Promise<Finding> {
  try {
    await httpRemote(server, AbortSignal.timeout(PROBE_MS)).pull({
      protocol: PROTOCOL,
      globs: [],
      sources: false,
      cursors: [],
    });
    return ok(area, `${server.url} answers, and accepts the token`);
  } catch (error) {
    const message = messageOf(error);
    return ["unauthorized", "config", "validation"].includes(codeOf(error) ?? "")
      ? fail(area, message, "Check sync.url and sync.token with the server's admin.")
      : warn(area, message, "Changes wait on this machine until the server answers.");
  }
}

function standing(status: SyncStatus): Finding[] {
  const { last_success, last_error, pending, notices = [], refused_count, conflicts } = status;
  return [
    ok(area, `last synced: ${last_success ?? "never"}; changes to send: ${pending}`),
    ...(last_error ? [warn(area, `the last sync failed: ${last_error}`, 'Run "cortex sync".')] : []),
    ...notices.map((notice) => warn(area, notice, "Change sync.scopes, or ask for a token that covers it.")),
    ...(refused_count > 0 ? [warn(area, `changes refused: ${refused_count}`, '"cortex sync status" says why.')] : []),
    ...(conflicts > 0 ? [warn(area, `conflicts: ${conflicts}`, 'Run "cortex sync conflicts".')] : []),
  ];
}

export const syncCheck: Check = async ({ paths, config: { sync } }) => {
  if (!sync.url && !sync.token && sync.scopes.length === 0) {
    return [ok(area, "off; nothing leaves this machine")];
  }
  let server: Server;
  try {
    server = configuredServer(sync);
  } catch (error) {
    const status = isSyncConfigured(sync) ? "fail" : "warn";
    return [{ area, status, message: messageOf(error), fix: `Correct the variable, or ${paths.configFile}.` }];
  }
  const findings = [await probe(server)];
  // A database that cannot be opened is another check's to report.
  const store = existsSync(paths.database) ? await openLocalStore(paths).catch(() => undefined) : undefined;
  if (!store) return findings;
  return [...findings, ...standing(await syncStatus({ store }, sync).finally(() => store.close()))];
};
