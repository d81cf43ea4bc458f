import { z } from "zod";
import { label, timestamp } from "./fields.js";

/** A team token, as the author of what it writes. */
export const writerSchema = z.object({ writer_id: label(), written_by: label() });

/** What a team server records with each revision, source and link. */
export const authorSchema = writerSchema.extend({ written_at: timestamp });

export type Writer = z.infer<typeof writerSchema>;
export type Author = z.infer<typeof authorSchema>;
