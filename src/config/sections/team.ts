import { z } from "zod";
import { section } from "../setting.js";

export const teamSettings = {
  database: section({
    url: z
      .string()
      .regex(/^postgres(ql)?:\/\//, "must start with postgres:// or postgresql://")
      .optional()
      .describe("A PostgreSQL URL makes `serve` the team server."),
    pool_size: z.int().min(1).max(1000).default(10).describe("The most connections that one replica opens."),
  }),
  team: section({
    rate_limit: z
      .int()
      .min(0)
      .default(6000)
      .describe("Requests a minute for each token, over all replicas; 0 is no limit."),
    audit_days: z.int().min(0).max(36_500).default(90).describe("How long audit entries stay; 0 is for ever."),
    metrics_token: z
      .string()
      .min(1)
      .optional()
      .describe("The bearer token for `/metrics`. Unset: it answers only on loopback, and not through a proxy."),
    shutdown_seconds: z
      .number()
      .min(0)
      .max(3600)
      .default(25)
      .describe("How long the requests under way get to finish when the server is told to end."),
  }),
};
