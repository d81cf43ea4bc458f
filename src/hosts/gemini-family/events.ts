import type { Session } from "../../pipeline/events.js";
import type { RunHooks } from "../host.js";
import { fieldsOf, stringOf } from "../payloads/tool-input.js";

/** Of a host's notifications, only the one that it waits for a permission is an event. */
export async function notified(input: unknown, session: Session, run: RunHooks): Promise<object> {
  const { notification_type, message } = fieldsOf(input);
  if (notification_type === "ToolPermission" || notification_type === "permission_prompt")
    await run({ type: "Attention", session, reason: "permission", message: stringOf(message) ?? "" });
  return {};
}
