// What an agent did, beside what it said. An action is a source whose `action` is set.
import { z } from "zod";
import { storedText, syncedTextOrBlank, type TextField } from "./fields.js";

/** What one action keeps at most. Texts are counted in bytes, and lists in items. */
export const ACTION_LIMITS = {
  command: 2000,
  line: 300,
  path: 1024,
  errors: 8,
  commits: 20,
  symbols: 12,
  fingerprints: 2000,
};

export const commitIdSchema = z.string().regex(/^[0-9a-f]{7,64}$/);

function actionSchemaOf(text: TextField) {
  const line = text(ACTION_LIMITS.line);
  const path = text(ACTION_LIMITS.path);
  const fingerprints = z.array(z.string().regex(/^[\w-]{7}$/)).max(ACTION_LIMITS.fingerprints);
  return z.discriminatedUnion("kind", [
    z.object({
      kind: z.literal("command"),
      command: text(ACTION_LIMITS.command).describe("Without the text that it writes to a file."),
      exit: z.int().nullable().describe("Null when the host did not tell."),
      failed: z.boolean().describe("The host reported a failure. A pipe can hide one: see `errors`."),
      errors: z.array(line).max(ACTION_LIMITS.errors).describe("The output's lines that state an error, in order."),
      commits: z
        .array(z.object({ id: commitIdSchema, subject: line }))
        .max(ACTION_LIMITS.commits)
        .optional()
        .describe("The commits that it made."),
    }),
    z.object({
      kind: z.literal("edit"),
      path: path.describe("Relative to the project's root, with `/`. Absolute for a file outside the project."),
      op: z.enum(["write", "modify", "delete"]).describe("`write` gave the whole file, so it may repeat older lines."),
      moved_to: path.optional().describe("The file's new path, when it was renamed."),
      symbols: z.array(line).max(ACTION_LIMITS.symbols).describe("The functions and types that it touched."),
      added: fingerprints.describe("A fingerprint of each line that it brought in, in order."),
      removed: fingerprints.describe("A fingerprint of each line that it took out."),
    }),
  ]);
}

export const actionSchema = actionSchemaOf(storedText).meta({ id: "Action" });
export const syncedActionSchema = actionSchemaOf(syncedTextOrBlank);

export type Action = z.infer<typeof actionSchema>;
export type CommandAction = Extract<Action, { kind: "command" }>;
export type EditAction = Extract<Action, { kind: "edit" }>;
