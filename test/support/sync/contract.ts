// What sync promises, case by case. It runs against the server's code on SQLite, and against a real team server.
import { authorsContract } from "./authors.js";
import { divergenceContract } from "./divergence.js";
import { privacyContract } from "./privacy.js";
import { rolesContract } from "./roles.js";
import { sharingContract } from "./sharing.js";
import type { TestServer } from "./team.js";

export function syncContract(startServer: () => Promise<TestServer>) {
  sharingContract(startServer);
  privacyContract(startServer);
  divergenceContract(startServer);
  rolesContract(startServer);
  authorsContract(startServer);
}
