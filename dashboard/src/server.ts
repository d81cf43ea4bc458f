import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Right } from "../../src/model/rights.js";
import { RIGHTS } from "../../src/model/rights.js";
import type { ServerFacts } from "../../src/model/server.js";

export const Server = createContext({} as ServerFacts);

export const useServer = (): ServerFacts => useContext(Server);

/** Only decides what to offer. The server checks every request. */
export const useRight = (right: Right): boolean => RIGHTS.indexOf(useServer().role) >= RIGHTS.indexOf(right);
