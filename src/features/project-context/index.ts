import { directoryAgentsInjector, directoryReadmeInjector } from "./directory-injectors.js";
import { rulesInjector } from "./rules-injector.js";

export const projectContextHooks = [directoryAgentsInjector, directoryReadmeInjector, rulesInjector];
