import { pathToFileURL } from "node:url";
import {
  type Client,
  type ElicitRequestParams,
  type ElicitResult,
  type FetchLike,
  isJSONRPCRequest,
  ProtocolError,
  ProtocolErrorCode,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { VERSION } from "../config/package.js";
import { CortexError, messageOf } from "../system/errors.js";
import { networkFetch } from "../system/network.js";
import { within } from "../system/time.js";
import type { Launch } from "./definition.js";
import { withHelperHeaders } from "./headers-helper.js";
import { LenientClient } from "./lenient-client.js";
import { maskSecrets } from "./mask.js";
import { authorizedFetch } from "./oauth/fetch.js";
import type { TokenStore } from "./oauth/tokens.js";
import { ProcessTransport } from "./process-transport.js";

export type Elicit = (params: ElicitRequestParams) => Promise<ElicitResult>;

export interface ServerConnectionOptions {
  id: string;
  launch: Launch;
  tokens: TokenStore;
  /** Asks the user on the server's behalf, where the caller can. */
  elicit?: Elicit;
  /** The folder to name when the server asks for its roots. */
  root?: string;
  /** It says that its tools, resources or prompts have changed. */
  onChange?(): void;
  /** The connection ended, for whatever reason. */
  onClose?(): void;
}

const MAX_ERROR_CHARS = 4000;
const GOODBYE_MS = 1000;

class HttpTransport extends StreamableHTTPClientTransport {
  /** Fails a request whose stream ends without an answer, which the SDK would leave to its time-out. */
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport["send"]>): Promise<void> {
    if (!isJSONRPCRequest(message)) return super.send(message, options);
    const error = { code: ProtocolErrorCode.InternalError, message: "the connection ended before the answer" };
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: "2.0", id: message.id, error });
    return super.send(message, { onRequestStreamEnd, ...options });
  }
}

/** The connection to one MCP server. It is never reopened: after a failure, make another. */
export class ServerConnection {
  private transport?: Transport;
  private closed = false;
  private authorized?: FetchLike;
  /** While it connects the SDK wraps a failed request's error, or keeps only its text, so the error is kept here. */
  private refusal?: CortexError;
  /** What its `headersHelper` printed. */
  private readonly secrets: string[] = [];

  constructor(private readonly options: ServerConnectionOptions) {}

  get pid(): number | undefined {
    return this.transport instanceof ProcessTransport ? this.transport.pid : undefined;
  }

  /** How a child died. It is set from that moment, while its group is still being ended. */
  get fate(): string | undefined {
    return this.transport instanceof ProcessTransport ? this.transport.fate : undefined;
  }

  /**
   * Over HTTP the stateless revision is offered first. Over stdio it comes second, because many older servers
   * exit or fall silent at any request before `initialize`.
   */
  async open(timeoutMs: number): Promise<Client> {
    const overHttp = this.options.launch.type === "http";
    const connected = this.connect(overHttp ? "auto" : "legacy", 2 * timeoutMs).catch((error) => {
      const unprobed = error instanceof SdkError && error.code === SdkErrorCode.EraNegotiationFailed;
      // A server may answer 401 to a method that it does not know, and still let anyone initialise.
      const failedRefresh = this.refusal?.code === "unavailable";
      if (this.closed || failedRefresh || !(overHttp ? unprobed : error instanceof ProtocolError)) throw error;
      return this.connect(overHttp ? "legacy" : "auto", 2 * timeoutMs);
    });
    try {
      return await within(timeoutMs, connected, `did not start within ${timeoutMs / 1000} s`);
    } catch (error) {
      await this.close();
      throw this.explain(this.refusal ?? error);
    }
  }

  private async connect(mode: "auto" | "legacy", timeout: number): Promise<Client> {
    const { elicit, root, onChange, onClose } = this.options;
    const client = new LenientClient(
      { name: "cortex", version: VERSION },
      { versionNegotiation: { mode }, capabilities: elicit ? { elicitation: { form: { applyDefaults: true } } } : {} },
    );
    if (elicit) client.setRequestHandler("elicitation/create", ({ params }) => elicit(params));
    // Roots are answered but not announced: a file server would put them in place of the folders that the user gave it.
    client.fallbackRequestHandler = async ({ method }) => {
      if (method === "roots/list") return { roots: root ? [{ uri: pathToFileURL(root).href }] : [] };
      throw new ProtocolError(ProtocolErrorCode.MethodNotFound, `${method} is not available through Cortex here`);
    };
    client.fallbackNotificationHandler = async ({ method }) => {
      if (method.endsWith("/list_changed")) onChange?.();
    };
    this.transport = this.newTransport();
    await client.connect(this.transport, { timeout });
    client.onclose = onClose;
    client.onerror = (error) => {
      // Left alone, the event stream would reconnect into a session that was never initialised.
      if (error instanceof SseError) void this.close();
    };
    return client;
  }

  private newTransport(): Transport {
    const { id, launch, tokens } = this.options;
    if (launch.type === "stdio") return new ProcessTransport(launch);
    const toServer = launch.helper ? withHelperHeaders(launch.helper, this.secrets, networkFetch) : networkFetch;
    const authorized = this.authorized ?? authorizedFetch(id, launch, tokens, toServer);
    this.authorized = authorized;
    this.refusal = undefined;
    const fetch: FetchLike = (url, init) =>
      authorized(url, init).catch((error) => {
        if (error instanceof CortexError) this.refusal = error;
        throw error;
      });
    const Remote = launch.type === "sse" ? SSEClientTransport : HttpTransport;
    return new Remote(new URL(launch.url), { fetch, requestInit: { headers: launch.headers } });
  }

  /** Whether the server has forgotten the session, in which case it did not run the request. */
  wasForgotten(error: unknown): boolean {
    return error instanceof SdkHttpError && error.status === 404 && this.transport?.sessionId !== undefined;
  }

  /** Whether this error may have broken the connection itself, rather than only one request. */
  isBrokenBy(error: unknown): boolean {
    // A connection over stdio is sound for as long as the process lives, and its exit is noticed elsewhere.
    if (this.transport instanceof ProcessTransport) return false;
    const timedOut = error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
    return !(timedOut || error instanceof ProtocolError || error instanceof CortexError);
  }

  /** An error for the model: which server, what happened, the end of its stderr, and no secret. */
  explain(error: unknown): CortexError {
    const { id, launch } = this.options;
    if (error instanceof CortexError && error.code === "unauthorized") return error;
    const child = this.transport instanceof ProcessTransport ? this.transport : undefined;
    const cause = error instanceof TypeError && error.cause ? ` (${messageOf(error.cause)})` : "";
    const status = error instanceof SdkHttpError ? `HTTP ${error.status}: ` : "";
    const what = child?.fate ? `it ${child.fate}` : status + messageOf(error) + cause;
    const stderr = child?.stderr && !(error instanceof ProtocolError) ? `\nIts stderr ends:\n${child.stderr}` : "";
    const message = maskSecrets(what + stderr, launch, this.secrets).slice(0, MAX_ERROR_CHARS);
    return new CortexError("unavailable", `MCP server "${id}": ${message}`, { reason: message });
  }

  /** Never rejects. */
  async close(): Promise<void> {
    const { transport, closed } = this;
    this.closed = true;
    if (transport instanceof HttpTransport && !closed) {
      const giveUp = setTimeout(() => void transport.close(), GOODBYE_MS);
      // A server that cannot be told will expire the session by itself.
      await transport.terminateSession().catch(() => {});
      clearTimeout(giveUp);
    }
    await transport?.close();
  }
}
