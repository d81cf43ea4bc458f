import { z } from "zod";
import { harmless, section } from "../setting.js";

export const coreSettings = {
  profile: z
    .enum(["memory", "standard", "strict"])
    .default("standard")
    .describe("Which hooks run: see [Profiles](profiles.md)."),
  scope_id: z.string().optional().describe("An explicit scope, in place of the one that the folder resolves to."),
  scope_cache_size: z.int().min(1).default(128).describe("How many idle scopes keep their runtime state."),
  http: section({
    host: z.string().min(1).default("127.0.0.1").describe("The address that the runtime listens on."),
    port: z.int().min(0).max(65535).default(7438).describe("Its port; 0 takes a free one."),
    token: z
      .string()
      .regex(/^[!-~]+$/, "must be printable ASCII without spaces")
      .optional()
      .describe("The API token. Unset: generated at the first start."),
    allowed_origins: z.array(z.string().trim()).default([]).describe("Exact origins whose pages may call the API."),
  }),
  runtime: section({
    idle_seconds: z
      .number()
      .positive()
      .default(600)
      .describe("An auto-started runtime exits after this long with no request and no open session."),
  }),
  capture: section({
    prompts: z.boolean().default(true).describe("Keep each user prompt as a source."),
    replies: z.boolean().default(true).describe("Keep each turn's final reply as a source."),
    actions: z
      .boolean()
      .optional()
      .describe(
        "Keep commands with their error lines, and edits without their text. Unset: on, unless prompts and replies are both off.",
      ),
  }),
  disabled_hooks: z.array(z.string()).default([]).describe("Hooks that do not run."),
  guards: section({
    on_failure: z
      .enum(["allow", "block"])
      .default("allow")
      .describe("What happens to a tool call when a guard fails or the runtime cannot be reached."),
  }),
  injection: section({
    max_bytes: harmless(
      z.int().min(512).max(9500).default(9500).describe("The most that all hooks together add at one event."),
    ),
  }),
};
