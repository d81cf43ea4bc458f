import { z } from "zod";
import { section, userOnly } from "../setting.js";

export const syncSettings = {
  sync: section({
    url: userOnly(z.string().trim().optional().describe("The team server. HTTPS, except on loopback.")),
    token: userOnly(z.string().trim().optional().describe("Your token for it.")),
    ca_file: userOnly(
      z
        .string()
        .min(1)
        .optional()
        .describe("The absolute path of a PEM file with the private authority that signed the server's certificate."),
    ),
    scopes: userOnly(
      z
        .array(z.string().min(1).max(1024))
        .max(1000)
        .default([])
        .describe("Globs of the scopes that may leave this machine."),
    ),
    sources: userOnly(
      z.boolean().default(false).describe("Also sync raw sources: prompts, replies and captured text."),
    ),
    every_seconds: userOnly(
      z.number().min(0).max(86_400).default(30).describe("The pause between the runtime's own syncs; 0 is never."),
    ),
  }),
};

/** With less than all three, nothing leaves the machine. */
export const isSyncConfigured = ({ url, token, scopes }: z.output<typeof syncSettings.sync>): boolean =>
  Boolean(url && token && scopes.length > 0);
