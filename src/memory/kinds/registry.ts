import { CANDIDATES } from "./candidate.js";
import { HANDOFFS } from "./handoff.js";
import { isRevised, type Kind } from "./kind.js";
import { LINKS } from "./link.js";
import { MEMORIES } from "./memory.js";
import { SOURCES } from "./source.js";

/** Every stored kind. A kind comes after those that its rows cannot be stored without. */
export const KINDS: readonly Kind[] = [SOURCES, MEMORIES, LINKS, HANDOFFS, CANDIDATES];

export const REVISED_KINDS = KINDS.filter(isRevised);
