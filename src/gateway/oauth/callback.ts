import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { CortexError, codeOf } from "../../system/errors.js";

const WAIT_MS = 5 * 60 * 1000;

/** Where the authorization server sends the browser back to. */
export class Callback {
  private waiting?: { state: string; resolve(params: URLSearchParams): void };
  private readonly respond: RequestListener = (request, response) => {
    const isCallback = request.url?.startsWith("/callback?");
    const accepted = isCallback && this.offer(`http://127.0.0.1${request.url}`);
    response.writeHead(accepted ? 200 : isCallback ? 400 : 404, { "content-type": "text/plain", connection: "close" });
    response.end(
      accepted ? "Cortex has the answer. Return to the terminal.\n" : "This is not the login in progress.\n",
    );
  };
  private readonly v4 = createServer(this.respond);
  private readonly v6 = createServer(this.respond);

  constructor(private readonly say: (message: string) => void) {}

  /** Returns the redirect URI. Port 0 takes a free one. */
  async listen(host: "localhost" | "127.0.0.1", wanted = 0): Promise<string> {
    try {
      await once(this.v4.listen(wanted, "127.0.0.1"), "listening");
      const { port } = this.v4.address() as AddressInfo;
      // A browser may take the name for either address. The machine may have no IPv6.
      if (host === "localhost") {
        await once(this.v6.listen(port, "::1"), "listening").catch((error) => {
          if (codeOf(error) === "EADDRINUSE") throw error;
        });
      }
      return `http://${host}:${port}/callback`;
    } catch (error) {
      if (codeOf(error) !== "EADDRINUSE") throw error;
      throw new CortexError("unavailable", "the login's callback port is in use; end the program that has it");
    }
  }

  /** Takes the address that the browser was sent to, from the browser or pasted by the user. */
  offer(address: string): boolean {
    const params = URL.canParse(address) ? new URL(address).searchParams : undefined;
    if (!params || !this.waiting || params.get("state") !== this.waiting.state) {
      this.say("Ignored an answer whose state is not this login's.");
      return false;
    }
    this.waiting.resolve(params);
    this.waiting = undefined;
    return true;
  }

  answer(state: string): Promise<URLSearchParams> {
    return new Promise((resolve, reject) => {
      this.waiting = { state, resolve };
      setTimeout(() => reject(new CortexError("timeout", "the login was not finished in 5 minutes")), WAIT_MS).unref();
    });
  }

  close(): void {
    for (const server of [this.v4, this.v6]) server.close().closeAllConnections();
  }
}
