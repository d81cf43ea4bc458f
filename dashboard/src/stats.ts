import type { ScopeStatus, ScopeSummary } from "../../src/model/scope.js";
import { useGet } from "./api.js";

/** Loads beside a list, which is shown without waiting for its total. */
export const useStats = (scope: string): (ScopeSummary & { scope: ScopeStatus }) | undefined =>
  useGet<ScopeSummary & { scope: ScopeStatus }>("stats", { scope_id: scope }).data;
