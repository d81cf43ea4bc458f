// The child of `BulkProcess`. It ends when the runtime lets go of it and its work is done.
import { CortexError, messageOf } from "../../system/errors.js";
import { type Cortex, openCortex } from "../cortex.js";
import type { BulkReply, BulkRequest } from "./bulk.js";
import { runJob } from "./jobs.js";

let opened: Promise<Cortex> | undefined;

async function answer({ id, name, args }: BulkRequest): Promise<BulkReply> {
  try {
    opened ??= openCortex(process.env);
    return { id, result: await runJob((await opened).ledger, name, args) };
  } catch (error) {
    if (error instanceof CortexError)
      return { id, refusal: { code: error.code, message: error.message, details: error.details } };
    return { id, failure: new Error(messageOf(error)) };
  }
}

process.on("message", async (request: BulkRequest) => process.send?.(await answer(request), () => undefined));
