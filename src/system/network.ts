// The way out for every request to another machine: the proxy that the environment names, and none for loopback.
// Node itself adds the authorities of NODE_EXTRA_CA_CERTS.
import { readFileSync } from "node:fs";
import { BlockList, isIP } from "node:net";
import type { Dispatcher } from "undici";
import type { Environment } from "./environment.js";
import { attempt, CortexError } from "./errors.js";
import { isLoopback } from "./loopback.js";

/** What a child needs to reach the network as its user does, whichever language it is written in. */
export const NETWORK_VARIABLES = [
  ...["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]),
  ...["NODE_EXTRA_CA_CERTS", "NODE_USE_SYSTEM_CA", "NODE_USE_ENV_PROXY"],
  ...["SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"],
];

const variable = (env: Environment, name: string): string => (env[name.toLowerCase()] || env[name] || "").trim();
const bare = (host: string): string => host.replace(/^\[(.*)\]$/, "$1").replace(/\.$/, "");
const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 6 ? "ipv6" : "ipv4");

/** An entry of NO_PROXY is `*`, a domain with all below it, an address or a range, and may name a port. */
function exempts(entry: string, url: URL): boolean {
  const [, name = entry, port] = isIP(entry) ? [] : (/^(.+):(\d+)$/.exec(entry) ?? []);
  if (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  const [host, [wanted = "", bits]] = [bare(url.hostname), bare(name).split("/")];
  if (!isIP(wanted)) return name === "*" || (!isIP(host) && `.${host}`.endsWith(`.${wanted.replace(/^\*?\./, "")}`));
  const range = new BlockList();
  attempt(() => range.addSubnet(wanted, Number(bits ?? (isIP(wanted) === 6 ? 128 : 32)), familyOf(wanted)));
  return isIP(host) > 0 && range.check(host, familyOf(host));
}

/** `undefined` for a request that goes direct. An error names the variable only, since its value may hold a password. */
export function proxyFor(url: URL, env: Environment): string | undefined {
  const names = url.protocol === "https:" ? ["HTTPS_PROXY", "HTTP_PROXY"] : ["HTTP_PROXY"];
  const name = names.find((each) => variable(env, each));
  if (!name || isLoopback(url.hostname)) return undefined;
  const entries =
    variable(env, "NO_PROXY")
      .toLowerCase()
      .match(/[^\s,]+/g) ?? [];
  if (entries.some((entry) => exempts(entry, url))) return undefined;
  const value = variable(env, name);
  const proxy = attempt(() => new URL(value.includes("://") ? value : `http://${value}`));
  if (proxy && /^https?:$/.test(proxy.protocol)) return proxy.href;
  throw new CortexError("config", `${name} must name an HTTP or HTTPS proxy, such as http://proxy.example:3128`);
}

const namesProxy = (env: Environment): boolean => Boolean(variable(env, "HTTPS_PROXY") || variable(env, "HTTP_PROXY"));

export interface Route {
  env?: Environment;
  /** The certificate of a private authority, trusted in place of the public ones. */
  ca?: string;
}

/** The proxy's refusal of a tunnel lies below an error that only says "cancelled". */
function explainRefusal(error: Error): never {
  for (let cause: unknown = error; cause instanceof Error; cause = cause.cause) {
    const status = /^Proxy response \((\d+)\)/.exec(cause.message)?.[1];
    const hint = status === "407" ? "put its user and password in HTTPS_PROXY" : "check HTTPS_PROXY and NO_PROXY";
    if (status) throw new CortexError("unavailable", `the proxy refused the connection (${status}); ${hint}`);
  }
  throw error;
}

const dispatchers = new Map<string, Dispatcher>();

/** `fetch`, by way of the user's proxy. Each step of a redirect is routed anew. */
export async function networkFetch(
  url: string | URL,
  init?: RequestInit,
  { env = process.env, ca }: Route = {},
): Promise<Response> {
  if (!ca && !namesProxy(env)) return fetch(url, init);
  // Thrown from within a request, a fault in the variables would only say "fetch failed".
  proxyFor(new URL(url), env);
  const undici = await import("undici");
  const key = JSON.stringify([ca, NETWORK_VARIABLES.map((name) => env[name])]);
  const factory = (origin: string | URL): Dispatcher => {
    // A proxy that inspects TLS signs for the private server too.
    const tls = ca ? { ca: [ca, attempt(() => readFileSync(env.NODE_EXTRA_CA_CERTS ?? "", "utf8")) ?? []].flat() } : {};
    const uri = proxyFor(new URL(origin), env);
    // Many proxies open a tunnel only to port 443.
    const proxyTunnel = String(origin).startsWith("https:");
    return uri
      ? new undici.ProxyAgent({ uri, requestTls: tls, proxyTunnel })
      : new undici.Pool(origin, { connect: tls });
  };
  const dispatcher = dispatchers.get(key) ?? new undici.Agent({ factory });
  dispatchers.set(key, dispatcher);
  // Node's own `fetch` takes a dispatcher only from the version of undici that it was built with.
  const reply = await undici.fetch(url, { ...(init as object), dispatcher }).catch(explainRefusal);
  // Callers tell a response by its class.
  const response = new Response(reply.body as ReadableStream | null, {
    status: reply.status,
    statusText: reply.statusText,
    headers: [...reply.headers],
  });
  return Object.defineProperty(response, "url", { value: reply.url });
}
