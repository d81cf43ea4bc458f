import { existsSync } from "node:fs";
import { handleOf } from "../../model/fields.js";
import { briefOf } from "../../recall/brief.js";
import { findCheckout } from "../../scope/checkout.js";
import { resolveScope } from "../../scope/resolve.js";
import { warn } from "../../system/finding.js";
import { fileLog } from "../../system/log.js";
import { assembleCortex } from "../cortex.js";
import { openLocalStore } from "../open-store.js";
import type { Check } from "./check.js";

const NAMED = 10;

export const briefCheck: Check = async ({ env, paths, config, directory, explicitScope }) => {
  // A database that cannot be opened is another check's to report.
  const store = existsSync(paths.database) ? await openLocalStore(paths).catch(() => undefined) : undefined;
  if (!store) return [];
  const cortex = assembleCortex(env, config, store, fileLog(paths.log));
  try {
    const { scope_id } = resolveScope(findCheckout(directory), explicitScope ?? config.scope_id);
    const maxBytes = Math.min(config.recall.brief_bytes, config.injection.max_bytes);
    const { leftOut } = await briefOf(cortex.ledger, scope_id, { maxBytes, global: true });
    if (leftOut.length === 0 || maxBytes === 0) return [];
    const ids = leftOut.slice(0, NAMED).map(({ id }) => handleOf("memory", id));
    const message = `your standing instructions have outgrown the brief of ${maxBytes} bytes; ${leftOut.length} are given only when a prompt matches them: ${ids.join(", ")}${leftOut.length > NAMED ? ", …" : ""}`;
    return [
      warn("brief", message, 'End those that no longer hold with "cortex retire ID", or raise recall.brief_bytes.'),
    ];
  } finally {
    await cortex.close();
  }
};
