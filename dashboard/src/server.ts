import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { ServerFacts } from "../../src/http/routes/dashboard.js";
import { RIGHTS, type Right } from "../../src/memory/access.js";

export const Server = createContext({} as ServerFacts);

export const useServer = (): ServerFacts => useContext(Server);

/** Only decides what to offer. The server checks every request. */
export const useRight = (right: Right): boolean => RIGHTS.indexOf(useServer().role) >= RIGHTS.indexOf(right);
