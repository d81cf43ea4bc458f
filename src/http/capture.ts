import type { Context } from "hono";
import { capturePolicy } from "../config/capture.js";
import { RUN_HEADER } from "../config/run.js";
import { getSession } from "../memory/sessions.js";
import type { Cortex } from "../runtime/cortex.js";
import type { Checkout } from "../scope/checkout.js";
import { CortexError, codeOf } from "../system/errors.js";

/** Refuses what a plugin captured where its host or its session's folder turns that off. Gives the folder's checkout. */
export async function requireCapture(
  { ledger, projects, paths }: Cortex,
  http: Context,
  kind: "prompts" | "replies",
  sessionId: string | null | undefined,
): Promise<Checkout | undefined> {
  // On the team server a session's folder is on another machine, whose settings cannot be read here.
  if (ledger.database.tenant !== "") return undefined;
  const session = await getSession(ledger, sessionId ?? "").catch((error) => {
    if (codeOf(error) !== "not_found") throw error;
  });
  const workspace = projects.of(http.req.header(RUN_HEADER)).workspace(session?.directory ?? paths.userHome);
  if (capturePolicy(workspace)[kind]) return workspace.checkout;
  throw new CortexError("forbidden", `not stored: capture.${kind} is off, or memory-capture is in disabled_hooks`);
}
