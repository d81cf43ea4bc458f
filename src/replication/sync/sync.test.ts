import { syncContract } from "../../../test/support/sync/contract.js";
import { serverInProcess } from "../../../test/support/sync/team.js";

syncContract(serverInProcess);
