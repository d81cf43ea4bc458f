import { existsSync } from "node:fs";
import { ok, warn } from "../../system/finding.js";
import { fileLog } from "../../system/log.js";
import { assembleCortex } from "../cortex.js";
import { openLocalStore } from "../open-store.js";
import { describeStoredSecrets, sampleStoredSecrets } from "../stored-secrets.js";
import type { Check } from "./check.js";

/** Keeps doctor to a few seconds. */
const MAX_MB = 16;

export const secretsCheck: Check = async ({ env, paths, config }) => {
  // A database that cannot be opened or read is the database check's to report.
  const store = existsSync(paths.database) ? await openLocalStore(paths).catch(() => undefined) : undefined;
  if (!store) return [];
  const cortex = assembleCortex(env, config, store, fileLog(paths.log));
  try {
    const found = await sampleStoredSecrets(cortex.ledger, paths, MAX_MB * 1024 * 1024).catch(() => undefined);
    if (!found) return [];
    const where = describeStoredSecrets(found);
    if (where) return [warn("secrets", `stored unmasked in ${where}`, 'Run "cortex redact" to mask them.')];
    const reach = found.whole ? "what is stored" : `the first ${MAX_MB} MB; "cortex redact --dry-run" reads all`;
    return [ok("secrets", `none found in ${reach}`)];
  } finally {
    await cortex.close();
  }
};
