import { table, text } from "./declare.js";

/** This machine's own working data. It is never synced or exported. */
export const HOOK_TABLES = {
  hook_state: table(
    {
      /** The host, the session and the sub-agent together. */
      session_key: text,
      session_id: text,
      scope_id: text,
      slot: text,
      updated_at: text,
      value: text,
    },
    [{ on: ["session_key", "slot"], unique: true }],
  ),
  hook_traces: table(
    {
      session_id: text,
      scope_id: text,
      created_at: text,
      /** The event and what each hook did, as redacted JSON. */
      trace: text,
    },
    [{ on: ["session_id", "id"] }],
  ),
};
