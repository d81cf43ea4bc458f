// What sync promises, case by case. It runs against the server's code on SQLite, and against a real team server.

import { authorsContract } from "./authors.js";
import { divergenceContract } from "./divergence.js";
import { laptopRolesContract } from "./laptop-roles.js";
import { privacyContract } from "./privacy.js";
import { removalsContract } from "./removals.js";
import { rolesContract } from "./roles.js";
import { sharingContract } from "./sharing.js";
import type { TestServer } from "./team.js";

export function syncContract(startServer: () => Promise<TestServer>) {
  sharingContract(startServer);
  privacyContract(startServer);
  divergenceContract(startServer);
  rolesContract(startServer);
  authorsContract(startServer);
  laptopRolesContract(startServer);
  removalsContract(startServer);
}
