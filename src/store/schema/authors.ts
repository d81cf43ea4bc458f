import { text } from "./declare.js";

/** Who wrote a row or a revision. Only a team server sets these, from the token; a laptop copies what it is told. */
export const AUTHOR_COLUMNS = {
  /** The token's name. */
  written_by: text.orNull(),
  /** The token's id, which decides rights: two tokens may have one name. */
  writer_id: text.orNull(),
  /** By the server's clock. */
  written_at: text.orNull(),
};
