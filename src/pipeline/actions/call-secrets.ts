import { secretsIn } from "../../text/redact.js";
import { isPasswordLike } from "../../text/secrets/values.js";
import type { ToolCall } from "../events.js";

/** Files and commands that show real secrets. Those in source code are mostly examples. */
const SHOWS_SECRETS =
  /\.env|\b(?:print)?env\b|secret|credential|token|\.(?:npmrc|netrc|pgpass|pypirc|tfvars)|compose\.ya?ml/i;
const MAX_SEARCHED = 32 * 1024;

/** The values that a call makes known to its session. The hook and the importers both ask here, so they mask alike. */
export function secretsOfCall(call: ToolCall, output = ""): string[] {
  const subject = call.kind === "shell" ? call.command : call.kind === "read" ? call.path : "";
  const shown = SHOWS_SECRETS.test(subject) ? secretsIn(output.slice(0, MAX_SEARCHED)).filter(isPasswordLike) : [];
  return call.kind === "shell" ? [...secretsIn(call.command), ...shown] : shown;
}
