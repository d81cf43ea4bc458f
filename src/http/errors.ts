import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { CortexError, type ErrorCode } from "../system/errors.js";
import type { Log } from "../system/log.js";

const STATUS: Record<ErrorCode, ContentfulStatusCode> = {
  invalid_json: 400,
  invalid_id: 400,
  invalid_request: 400,
  validation: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  rate_limited: 429,
  config: 500,
  internal: 500,
  unavailable: 503,
  timeout: 504,
  disk_full: 507,
};

/** The reply for anything that a request threw. What was not meant for the caller goes to the log alone. */
export function errorReply(http: Context, thrown: unknown, log: Log): Response {
  const error =
    thrown instanceof CortexError ? thrown : new CortexError("internal", 'internal error; see "cortex doctor"');
  const status = STATUS[error.code];
  if (status >= 500) log.failure("http", thrown);
  return http.json({ ...error.details, error: error.message, code: error.code }, status);
}
