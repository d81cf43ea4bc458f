/** Why a request failed. Each door maps these to its own signal: an HTTP status, an exit code, `isError`. */
export type ErrorCode =
  | "invalid_json"
  | "invalid_id"
  | "invalid_request"
  | "validation"
  | "config"
  | "unauthorized"
  | "forbidden"
  | "not_found"
  | "conflict"
  | "too_large"
  | "rate_limited"
  | "unavailable"
  | "timeout"
  | "disk_full"
  | "internal";

/** A failure that the caller can act on. The message is shown as it is, so it names the cause and the fix. */
export class CortexError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    /** Extra fields for the reply, such as the current memory on a conflict. */
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
    this.name = "CortexError";
  }
}

/** What `work` returns, or `undefined` when it throws: for a failure whose cause makes no difference. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` that Node and the database drivers put on their errors. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === "string" ? code : undefined;
}
