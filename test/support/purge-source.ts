import { SOURCES } from "../../src/memory/kinds/source.js";
import { purgeRow } from "../../src/memory/purge.js";

export const purgeSource = (ledger, target) => purgeRow(SOURCES, ledger, target);
