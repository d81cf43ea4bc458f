import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { allows, type Right } from "../../src/model/rights.js";
import type { ServerFacts } from "../../src/model/server.js";
import type { Role } from "../../src/model/team.js";
import { IS_TEAM } from "./credential.js";

/** The user's own scope, whose memories hold in all their projects. */
export const GLOBAL = "cortex:global";

export const Server = createContext({} as ServerFacts);

export const useServer = (): ServerFacts => useContext(Server);

/** The role in the scope that is shown; on a laptop, that of its team token. Unset until it has loaded. */
export const ScopeRole = createContext<Role | undefined>(undefined);

export const useRole = (): Role | undefined => useContext(ScopeRole);

interface Row {
  personal?: boolean;
  written_by?: string;
}

/**
 * Only decides what to offer. The server checks every request. A personal `row` is the user's whatever their role, and
 * with `asAuthor` that lesser role is enough for one that they wrote.
 */
export function useRight(right: Right, row?: Row, asAuthor?: Right): boolean {
  const mine = useRole();
  if (!mine) return false;
  if (row?.personal || allows(mine.role, right)) return true;
  if (!row || !asAuthor) return false;
  // On a laptop, a row has no author until the server has taken it.
  return row.written_by === undefined ? !IS_TEAM : row.written_by === mine.name && allows(mine.role, asAuthor);
}
