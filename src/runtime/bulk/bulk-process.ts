// The child of `BulkProcess`. It ends when the runtime lets go of it and its work is done.
import { asUser } from "../../memory/user-scope.js";
import { CortexError, messageOf } from "../../system/errors.js";
import { type Cortex, openCortex } from "../cortex.js";
import type { BulkReply, BulkRequest } from "./bulk.js";
import { runJob } from "./jobs.js";

let opened: Promise<Cortex> | undefined;

async function answer({ id, name, args, forUser }: BulkRequest): Promise<BulkReply> {
  try {
    opened ??= openCortex(process.env);
    const { ledger } = await opened;
    return { id, result: await runJob(forUser ? asUser(ledger) : ledger, name, args) };
  } catch (error) {
    if (error instanceof CortexError)
      return { id, refusal: { code: error.code, message: error.message, details: error.details } };
    return { id, failure: new Error(messageOf(error)) };
  }
}

process.on("message", async (request: BulkRequest) => process.send?.(await answer(request), () => undefined));
