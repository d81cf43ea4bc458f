import { bigint, integer, table, text } from "./declare.js";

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
  /** One row for each prompt, added text, given item and block. It holds none of their text. */
  activity: table(
    {
      scope_id: text,
      session_id: text,
      host: text,
      created_at: text,
      /** Added text is a `recall`, the `announcement` of a handoff, or other `advice`. The last three are items in it. */
      what: text.as<"prompt" | "block" | "recall" | "announcement" | "advice" | "memory" | "source" | "handoff">(),
      bytes: integer.default(0),
      /** An item's row, which may have been erased since. */
      item_row: bigint.orNull(),
      revision: integer.orNull(),
      /** Which hook blocked which tool. */
      hook: text.orNull(),
      tool: text.orNull(),
    },
    [{ on: ["scope_id", "created_at"] }, { on: ["session_id"] }],
  ),
  /** At most one row: the random name under which this database writes handoffs. */
  machine: table({ uuid: text }),
};
