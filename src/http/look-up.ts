import type { Hono } from "hono";
import { LRUCache } from "lru-cache";
import { loadConfig } from "../config/load.js";
import { noteProject } from "../memory/scopes.js";
import { CHALLENGE_HEADER } from "../plugin-kit/record.js";
import { lookUp, lookUpRequestSchema } from "../runtime/look-up.js";
import type { Runtime } from "../runtime/runtime.js";
import { Projects } from "../scope/project.js";
import { CortexError } from "../system/errors.js";
import { parseJsonBytes, validate } from "../system/validate.js";

/**
 * Answers `cortex search` and `cortex context`. This is no part of the API: it reads the user's own scope, so the token
 * is not enough. The caller has to know the challenge, which is only in a file as private as the database.
 */
export function serveLookUp(app: Hono, runtime: Runtime): void {
  const { cortex } = runtime;
  const inherited = Object.entries(cortex.env).filter(([name]) => !/^(CORTEX|XDG)_/.test(name));
  const projectsByEnv = new LRUCache<string, Projects>({ max: 4 });

  app.post("/look-up", async (http) => {
    if (!runtime.answer(http.req.header(CHALLENGE_HEADER))) throw new CortexError("not_found", "route not found");
    const request = validate(lookUpRequestSchema, parseJsonBytes(await http.req.arrayBuffer()));
    const env = { ...Object.fromEntries(inherited), ...request.env };
    const key = JSON.stringify(request.env);
    const projects = projectsByEnv.get(key) ?? new Projects(env);
    projectsByEnv.set(key, projects);
    const project = projects.open(request.directory, request.scope);
    // A fault in the user's settings ends a command. In `project` it is only one of the warnings.
    if (project.warnings.length > 0) loadConfig(env);
    await noteProject(cortex.ledger, project).catch((error) => cortex.log.failure("scope", error));
    const answer = await lookUp(cortex, project, request.question);
    return http.json({
      ...answer,
      remarks: [...project.warnings.map((text) => `warning: ${text}`), ...answer.remarks],
    });
  });
}
