import { unescape as percentDecode } from "node:querystring";
import { z } from "zod";
import { capturePolicy } from "../../config/capture.js";
import { RUN_HEADER } from "../../config/run.js";
import type { HostAdapter, RunHooks } from "../../hosts/host.js";
import { HOST_PROFILES, HOSTS } from "../../hosts/registry.js";
import type { Runtime } from "../../runtime/runtime.js";
import { MAX_EVENT_BYTES } from "../../runtime/shorten.js";
import { CortexError } from "../../system/errors.js";
import { unknownName } from "../../system/validate.js";
import { type Route, route } from "../route.js";

/** A plugin may add its host's environment to the payload, for the commands that hooks run on the host's behalf. */
const payloadSchema = z.looseObject({ cortex_env: z.record(z.string(), z.string()).optional() });
const pidSchema = z.coerce.number().int().min(2).optional().catch(undefined);

let adapters: HostAdapter[] | undefined;

export const hookRoutes = (runtime: Runtime): Route[] => [
  route({
    method: "POST",
    path: "/api/hooks/{id}",
    summary: "Run a host's event through the hooks. Headers: `X-Cortex-Scope`, `X-Cortex-Pid`, `X-Cortex-Run`",
    maxBytes: MAX_EVENT_BYTES,
    body: payloadSchema,
    response: z.unknown().describe("What the host's plugin should apply."),
    async handle({ id, body: { cortex_env: env, ...payload }, http }) {
      adapters ??= (await Promise.all(HOSTS.map((each) => each.adapters()))).flat();
      const host = adapters.find((adapter) => adapter.name === id);
      if (!host) throw new CortexError("not_found", unknownName("host", id, HOST_PROFILES));
      const header = http.req.header("x-cortex-scope");
      // Node reads header bytes as Latin-1, and a shell script sends the scope as plain UTF-8.
      const explicitScope = header && percentDecode(Buffer.from(header, "latin1").toString());
      const pid = pidSchema.parse(http.req.header("x-cortex-pid"));
      const runSettings = http.req.header(RUN_HEADER);
      const run: RunHooks = (event, chosen) => {
        const session = `${host.name}:${event.session.id}`;
        if (event.type === "SessionEnd" && !event.session.subagent) runtime.presence.close(session);
        else runtime.presence.open(session, pid);
        return runtime.hooks.run(event, { host, explicitScope, runSettings, env, ...chosen });
      };
      return host.handle(payload, run, {
        cortex: { ...runtime.cortex, projects: runtime.cortex.projects.of(runSettings) },
        runSettings,
        hooks: runtime.hooks,
        explicitScope,
        // Asking for the signal builds a whole Request, which most events have no use for.
        get signal() {
          return http.req.raw.signal;
        },
      });
    },
  }),
  route({
    method: "POST",
    path: "/api/project",
    summary: "The scope of a folder, and the settings that a plugin needs there",
    body: z.object({ directory: z.string().min(1), scope_id: z.string().optional() }),
    response: z.object({
      scope_id: z.string(),
      rule: z.string(),
      capture: z.object({ prompts: z.boolean(), replies: z.boolean() }),
      guards: z.object({ on_failure: z.enum(["allow", "block"]) }),
    }),
    async handle({ cortex, body, http }) {
      const project = cortex.projects.of(http.req.header(RUN_HEADER)).open(body.directory, body.scope_id);
      const { prompts, replies } = capturePolicy(project);
      return { ...project.scope, capture: { prompts, replies }, guards: project.config.guards };
    },
  }),
];
