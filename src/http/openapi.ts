import { OpenAPIHono } from "@hono/zod-openapi";
import { z } from "zod";
import { VERSION } from "../config/package.js";
import { failureSchema } from "../model/server.js";
import type { Route } from "./route.js";

const json = (schema: z.ZodType): { "application/json": { schema: z.ZodType } } => ({ "application/json": { schema } });

export function openApiDocument(routes: readonly Route[]): object {
  const api = new OpenAPIHono();
  api.openAPIRegistry.registerComponent("securitySchemes", "bearer", { type: "http", scheme: "bearer" });
  api.openAPIRegistry.registerComponent("securitySchemes", "apiKey", {
    type: "apiKey",
    in: "header",
    name: "X-API-Key",
  });
  for (const route of routes) {
    api.openAPIRegistry.registerPath({
      method: route.method.toLowerCase() as Lowercase<Route["method"]>,
      path: route.path,
      summary: route.summary,
      request: {
        params: route.path.includes("{id}") ? z.object({ id: z.string() }) : undefined,
        query: route.query,
        body: route.body && { required: true, content: json(route.body) },
      },
      responses: {
        [route.status ?? 200]: { description: "Success", content: json(route.response) },
        default: { description: "Failure", content: json(failureSchema) },
      },
    });
  }
  const security: Record<string, string[]>[] = [{ bearer: [] }, { apiKey: [] }];
  return api.getOpenAPI31Document({ openapi: "3.1.0", info: { title: "Cortex", version: VERSION }, security });
}
