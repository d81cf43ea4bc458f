import { existsSync } from "node:fs";
import { joinCommand, scopeLabel } from "../../memory/scope-names.js";
import { describeScope, noteProject } from "../../memory/scopes.js";
import { wipeIsDue } from "../../memory/wipe.js";
import { explainEmpty } from "../../model/scope.js";
import { findCheckout } from "../../scope/checkout.js";
import { resolveScope } from "../../scope/resolve.js";
import { ok, warn } from "../../system/finding.js";
import { fileLog } from "../../system/log.js";
import { assembleCortex } from "../cortex.js";
import { openLocalStore } from "../open-store.js";
import type { Check } from "./check.js";

const UNWIPED = "A purge was cut off, and the bytes of what it erased are still on disk.";
const FINISH_WIPE =
  "Close any other program that reads the database, or free some space. The wipe then finishes by itself.";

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
    const message = explainEmpty(
      await scopeLabel(cortex.ledger, scope.scope_id),
      status,
      `Memories: ${memories}, sources: ${sources}`,
    );
    const fix = `If that is the same project, run "${await joinCommand({ checkout, scope }, status.similar[0] ?? "")}".`;
    const wipes = (await wipeIsDue(cortex.ledger)) ? [warn("purge", UNWIPED, FINISH_WIPE)] : [];
    return [chosen, status.similar.length > 0 ? warn("scope", message, fix) : { ...chosen, message }, ...wipes];
  } finally {
    await cortex.close();
  }
};
