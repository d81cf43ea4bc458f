import { existsSync, statfsSync, statSync } from "node:fs";
import { describeScope, noteProject } from "../../memory/scopes.js";
import { explainEmpty } from "../../model/scope.js";
import { findCheckout } from "../../scope/checkout.js";
import { resolveScope } from "../../scope/resolve.js";
import { messageOf } from "../../system/errors.js";
import { fail, ok, warn } from "../../system/finding.js";
import { fileLog } from "../../system/log.js";
import { assembleCortex } from "../cortex.js";
import { faultsOfLocalStore, openLocalStore } from "../open-store.js";
import type { Check } from "./check.js";

const MB = 1024 * 1024;
const LOW_DISK_MB = 100;

export const scopeCheck: Check = async ({ env, paths, config, directory, explicitScope }) => {
  const checkout = findCheckout(directory);
  const scope = resolveScope(checkout, explicitScope ?? config.scope_id);
  const chosen = ok("scope", `${scope.scope_id} (rule: ${scope.rule}${scope.note ? `; ${scope.note}` : ""})`);
  // A database that cannot be opened is the next check's to report.
  const store = existsSync(paths.database) ? await openLocalStore(paths).catch(() => undefined) : undefined;
  if (!store) return [chosen];
  const cortex = assembleCortex(env, config, store, fileLog(paths.log));
  try {
    await noteProject(cortex.ledger, { checkout, scope });
    const { scope: status, memories, sources } = await describeScope(cortex.ledger, scope.scope_id);
    const message = explainEmpty(scope.scope_id, status, `Memories: ${memories}, sources: ${sources}`);
    const fix = `If that is the same project, run "cortex scope merge ${status.similar[0]} ${scope.scope_id}".`;
    return [chosen, status.similar.length > 0 ? warn("scope", message, fix) : { ...chosen, message }];
  } finally {
    await cortex.close();
  }
};

export const databaseCheck: Check = async ({ paths }) => {
  const area = "database";
  const file = paths.database;
  if (!existsSync(file)) return [ok(area, `none yet; the first write creates ${file}`)];
  let faults: string[];
  try {
    faults = faultsOfLocalStore(paths);
  } catch (error) {
    faults = [messageOf(error)];
  }
  if (faults.length > 0) {
    const fix = 'Run "cortex stop", move the file aside and put a backup in its place.';
    return [fail(area, `${file} is damaged: ${faults.join("; ")}`, fix)];
  }
  await (await openLocalStore(paths)).close();
  const findings = [ok(area, `${file} is sound (${(statSync(file).size / MB).toFixed(1)} MB)`)];
  const { bavail, bsize } = statfsSync(paths.dataDir);
  const free = Math.floor((bavail * bsize) / MB);
  if (free < LOW_DISK_MB) findings.push(warn(area, `only ${free} MB of disk are free`, "Free some space."));
  return findings;
};
