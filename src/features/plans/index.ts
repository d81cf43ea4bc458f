import { atlas } from "./atlas.js";
import { prometheusMdOnly } from "./prometheus-md-only.js";
import { sisyphusJuniorNotepad } from "./sisyphus-junior-notepad.js";
import { startWork } from "./start-work.js";

export const planHooks = [prometheusMdOnly, startWork, atlas, sisyphusJuniorNotepad];
