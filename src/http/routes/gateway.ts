import { isAbsolute } from "node:path";
import { z } from "zod";
import { gatewayServerSchema } from "../../model/server.js";
import { type Route, route } from "../route.js";

export const gatewayRoutes: Route[] = [
  route({
    method: "GET",
    path: "/api/mcp/servers",
    summary: "The gateway's servers and their states, with secrets masked",
    query: z.object({
      cwd: z.string().refine(isAbsolute, "must be absolute").optional().describe("Adds this folder's project."),
    }),
    response: z.object({ servers: z.array(gatewayServerSchema), problems: z.array(z.string()) }),
    async handle({ cortex: { env, paths, projects, hosts }, query }) {
      const { overview } = await import("../../gateway/overview.js");
      const { checkout, config } = projects.open(query.cwd ?? paths.userHome);
      return overview({ env, root: checkout.root, config, hosts });
    },
  }),
];
