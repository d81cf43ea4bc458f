import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Context, Hono } from "hono";
import { getMimeType } from "hono/utils/mime";
import { PACKAGE_ROOT } from "../../config/package.js";
import { CortexError, codeOf } from "../../system/errors.js";

const FOLDER = join(PACKAGE_ROOT, "dist", "dashboard");

/** Nothing inline, nothing from elsewhere, no frames, and no way to turn a string into markup or script. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");

async function reply(http: Context, name: string, caching: string, edit = (text: string) => text): Promise<Response> {
  const content = await readFile(join(FOLDER, name), "utf8").catch((error) => {
    if (codeOf(error) !== "ENOENT") throw error;
    throw new CortexError("not_found", `the dashboard's ${name} is not in this build`);
  });
  return http.body(edit(content), 200, {
    "Content-Type": getMimeType(name) ?? "text/plain",
    "Cache-Control": caching,
    "Content-Security-Policy": POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
  });
}

/** Serves the built page to anyone: it holds no data, and all that it shows comes through the API. */
export function serveDashboard(app: Hono, server: "local" | "team"): void {
  const naming = (page: string): string => page.replace('data-server="local"', `data-server="${server}"`);
  app.on("GET", ["/", "/dashboard"], (http) => reply(http, "index.html", "no-store", naming));
  app.get("/assets/:name", async (http) => {
    const name = http.req.param("name");
    if (!/^[\w-]{1,100}\.(js|css|svg)$/.test(name)) return http.notFound();
    // The build puts a hash of the content in each name.
    return reply(http, `assets/${name}`, "max-age=31536000, immutable");
  });
}
