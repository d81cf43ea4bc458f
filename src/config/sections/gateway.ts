import { z } from "zod";
import { harmless } from "../setting.js";

export const gatewaySettings = {
  disabled_mcps: harmless(z.array(z.string()).default([]).describe("MCP servers that the gateway does not offer.")),
};
