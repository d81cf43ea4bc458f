import { isAbsolute } from "node:path";
import { z } from "zod";
import { type LocalRoutes, route } from "../route.js";

const server = z.object({
  name: z.string(),
  tier: z.literal([1, 2, 3]),
  file: z.string().nullable(),
  skill: z.string().optional(),
  transport: z.enum(["stdio", "http", "sse"]).optional(),
  target: z.string().optional().describe("The command line or address, masked."),
  values: z.record(z.string(), z.string()).optional().describe("Its variables or headers, masked."),
  state: z.enum(["idle", "running", "untrusted", "disabled", "invalid", "host"]),
  reason: z.string().optional(),
  pids: z.array(z.int()),
});

export const gatewayRoutes: LocalRoutes = () => [
  route({
    method: "GET",
    path: "/api/mcp/servers",
    summary: "The gateway's servers and their states, with secrets masked",
    query: z.object({
      cwd: z.string().refine(isAbsolute, "must be absolute").optional().describe("Adds this folder's project."),
    }),
    response: z.object({ servers: z.array(server), problems: z.array(z.string()) }),
    async handle({ cortex: { env, paths, projects }, query }) {
      const { overview } = await import("../../gateway/overview.js");
      const { checkout, config } = projects.open(query.cwd ?? paths.userHome);
      // The runtime's variables say nothing about those of the hosts that will start the servers.
      return overview({ env, root: checkout.root, config }, { checkVariables: false });
    },
  }),
];
