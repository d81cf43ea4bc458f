import { z } from "zod";
import { harmless, section } from "../setting.js";

const seconds = (fallback: number): z.ZodDefault<z.ZodNumber> => z.number().positive().max(86_400).default(fallback);
const address = z.url({ protocol: /^https?$/ }).optional();

export const gatewaySettings = {
  disabled_mcps: harmless(z.array(z.string()).default([]).describe("MCP servers that the gateway does not offer.")),
  gateway: section({
    idle_seconds: seconds(300).describe("A server that is not called for this long is ended."),
    start_timeout_seconds: seconds(45).describe("How long a server may take to start."),
    call_timeout_seconds: seconds(120).describe("How long a call may go without an answer or progress."),
    websearch_url: address.describe("Another address for the built-in `websearch`."),
    context7_url: address.describe("Another address for the built-in `context7`."),
    grep_app_url: address.describe("Another address for the built-in `grep_app`."),
  }),
  websearch: section({
    provider: z.enum(["exa", "tavily"]).default("exa").describe("Who answers the built-in `websearch`."),
  }),
};
