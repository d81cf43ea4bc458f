import { CortexError } from "../system/errors.js";
import { readBinding } from "./binding.js";
import { type Checkout, chooseRemote } from "./checkout.js";
import { explicitScopeId, sha256 } from "./id.js";
import { scopeFromRemote } from "./remote.js";

export type ScopeRule = "explicit" | "binding" | "remote" | "path";

const DEFAULT_RULES: readonly ScopeRule[] = ["explicit", "binding", "remote", "path"];

export interface ResolvedScope {
  scope_id: string;
  rule: ScopeRule;
  /** Why the git remote gave no scope, where the user might have expected one. */
  note?: string;
}

export class MissingScopeError extends CortexError {
  constructor(message: string) {
    super("config", message);
    this.name = "MissingScopeError";
  }
}

/** The scope that a checkout has when nothing else names one. */
export function pathScopeId(checkout: Checkout): string {
  return `local:${sha256(checkout.repository)}`;
}

/** The first of `rules` that yields an id wins. Throws for a blank explicit scope, and when none yields one. */
export function resolveScope(
  checkout: Checkout,
  explicit?: string,
  rules: readonly ScopeRule[] = DEFAULT_RULES,
): ResolvedScope {
  let note: string | undefined;
  const apply: Record<ScopeRule, () => string | null | undefined> = {
    explicit: () => (explicit === undefined ? undefined : explicitScopeId(explicit)),
    binding: () => readBinding(checkout),
    remote: () => {
      const remote = checkout.git ? chooseRemote(checkout.git.configFile) : {};
      const id = "url" in remote ? scopeFromRemote(remote.url) : null;
      if (id === null) note = "url" in remote ? "the remote is not a network address" : remote.problem;
      return id;
    },
    path: () => pathScopeId(checkout),
  };
  for (const rule of rules) {
    const id = apply[rule]();
    if (id) return { scope_id: id, rule, ...(note && { note }) };
  }
  throw new MissingScopeError(
    `no scope was found (tried: ${rules.join(", ")}); pass a scope id or set CORTEX_SCOPE_ID`,
  );
}
