/** One line of `cortex doctor`. Anything that is not `ok` says how to fix it. */
export type Finding =
  | { area: string; status: "ok"; message: string }
  | { area: string; status: "warn" | "fail"; message: string; fix: string };

export const ok = (area: string, message: string): Finding => ({ area, status: "ok", message });
export const warn = (area: string, message: string, fix: string): Finding => ({ area, status: "warn", message, fix });
export const fail = (area: string, message: string, fix: string): Finding => ({ area, status: "fail", message, fix });
