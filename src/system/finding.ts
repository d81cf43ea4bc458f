/** One line of `cortex doctor`. Anything that is not `ok` says how to fix it. */
export type Finding =
  | { area: string; status: "ok"; message: string }
  | { area: string; status: "warn" | "fail"; message: string; fix: string };
