import { fitsScopeLength, sha256 } from "./id.js";

const DEFAULT_PORTS: Readonly<Record<string, number>> = { http: 80, https: 443, ssh: 22, git: 9418 };
const HOST = String.raw`\[[0-9a-f:.]+\]|[^\s:/\\@[\]?#]+`;
// The WHATWG URL class rewrites spaces, dots and non-ASCII letters, which would split one repository in two.
const URL_FORM = new RegExp(String.raw`^(?:git\+)?([a-z]+)(?:\+git)?://(?:[^/]*@)?(${HOST})(?::(\d*))?(/.*)`, "i");
const SCP_FORM = new RegExp(String.raw`^(?:[^/\s]*@)?(${HOST}):(.+)$`, "i");

// Node's `querystring.unescape` garbles every non-ASCII letter of a text that also holds a stray "%".
const percentDecode = (text: string): string =>
  text.replace(/(?:%[0-9a-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());

function locate(remote: string): { authority: string; path: string } | undefined {
  if (!remote.includes("://")) {
    const [, host = "", path = ""] = SCP_FORM.exec(remote) ?? [];
    // A host of one letter is a Windows drive. An "@" after the colon may be the end of a password with a slash in it,
    // which must not become part of a scope id.
    return host.length > 1 && !/@[^/]*:/.test(path) ? { authority: host, path } : undefined;
  }
  const [, scheme = "", host = "", port, rest = ""] = URL_FORM.exec(remote) ?? [];
  const defaultPort = DEFAULT_PORTS[scheme.toLowerCase()];
  if (typeof defaultPort !== "number") return undefined;
  const number = port ? Number(port) : defaultPort;
  if (number > 65535) return undefined;
  // "user:123/abc@host/repo" reads as host "user", port 123: the rest of a password must not become a path.
  if (/:\/\/[^/]*:/.test(remote) && rest.includes("@") && !/[.[]|^localhost$/.test(host)) return undefined;
  return {
    authority: number === defaultPort ? host : `${host}:${number}`,
    path: percentDecode(rest.replace(/[?#].*/, "")),
  };
}

/** The scope of a git remote, or `null` when it is not a network remote. Never throws or keeps a credential. */
export function scopeFromRemote(remote: string): string | null {
  const place = locate(remote.trim().toWellFormed());
  if (!place) return null;
  const path = place.path
    .split(/[/\\]/)
    .filter(Boolean)
    .join("/")
    .replace(/\/?\.git$/, "");
  const name = `${place.authority.toLowerCase()}/${path}`;
  if (path === "" || /\p{Cc}/u.test(name)) return null;
  return fitsScopeLength(`git:${name}`) ? `git:${name}` : `git:sha256:${sha256(name)}`;
}
