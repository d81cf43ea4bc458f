import type { ScopeFolder } from "../../src/model/server.js";
import { get } from "./api.js";
import { IS_TEAM } from "./credential.js";

/** Where the scope's project is on this machine. The team server has no folders. */
export const folderOf = async (scope: string): Promise<Partial<ScopeFolder>> =>
  IS_TEAM || !scope ? {} : get<ScopeFolder>("scopes/folder", { scope_id: scope });
