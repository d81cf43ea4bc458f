import type { Generated } from "kysely";
import { type Ddl, required } from "../ddl.js";

/** This machine's own working data. It is never synced or exported. */
export interface HookTables {
  hook_state: {
    id: Generated<number>;
    /** The host, the session and the sub-agent together. */
    session_key: string;
    session_id: string;
    scope_id: string;
    slot: string;
    value: string;
    updated_at: string;
  };
  hook_traces: {
    id: Generated<number>;
    session_id: string;
    scope_id: string;
    created_at: string;
    /** The event and what each hook did, as redacted JSON. */
    trace: string;
  };
}

export async function createHookTables(ddl: Ddl): Promise<void> {
  await ddl.table("hook_state", (table) =>
    table
      .addColumn("session_key", "text", required)
      .addColumn("session_id", "text", required)
      .addColumn("scope_id", "text", required)
      .addColumn("slot", "text", required)
      .addColumn("updated_at", "text", required)
      .addColumn("value", "text", required),
  );
  await ddl.index("hook_state", ["session_key", "slot"], { unique: true });

  await ddl.table("hook_traces", (table) =>
    table
      .addColumn("session_id", "text", required)
      .addColumn("scope_id", "text", required)
      .addColumn("created_at", "text", required)
      .addColumn("trace", "text", required),
  );
  await ddl.index("hook_traces", ["session_id", "id"]);
}
