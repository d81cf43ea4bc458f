// One process for many tenants. The scope follows from the caller's verified key, never from what the request says.
//   API_KEYS='{"some-long-secret":"acme"}' PORT=8080 npx tsx examples/javascript/multi-tenant.ts
import { serve } from "@hono/node-server";
import { cortexMiddleware } from "cortex-context/langchain";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { createAgent } from "langchain";
import { z } from "zod";
import { echoModel } from "./echo-model.js";

const tenantByKey = new Map<string, string>(Object.entries(JSON.parse(process.env.API_KEYS ?? "{}")));
const contextSchema = z.object({ tenant: z.string().min(1) });

// A callback is final: a run without a tenant throws, and never falls back to the server's own repository.
const memory = cortexMiddleware({
  scopeId: ({ tenant }) => tenant && `tenant:${tenant}`,
  capture: true,
  timeoutMs: 20_000,
});

const app = new Hono().post("/chat", bodyLimit({ maxSize: 64 * 1024 }), async (http) => {
  const tenant = tenantByKey.get(http.req.header("x-api-key") ?? "");
  if (!tenant) return http.text("unknown key", 401);

  const agent = createAgent({ model: echoModel(), middleware: [memory], contextSchema });
  const input = { messages: [{ role: "user", content: await http.req.text() }] };
  const { messages } = await agent.invoke(input, { context: { tenant } });
  return http.text(messages.at(-1)?.text ?? "");
});

serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(process.env.PORT ?? 8080) }, ({ port }) =>
  console.log(`http://127.0.0.1:${port}/chat`),
);
