import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { CortexError } from "../../system/errors.js";

const WAIT_MS = 5 * 60 * 1000;

/** Where the authorization server sends the browser back to. */
export class Callback {
  private waiting?: { state: string; resolve(params: URLSearchParams): void };
  private readonly server = createServer((request, response) => {
    const isCallback = request.url?.startsWith("/callback?");
    const accepted = isCallback && this.offer(`http://127.0.0.1${request.url}`);
    response.writeHead(accepted ? 200 : isCallback ? 400 : 404, { "content-type": "text/plain", connection: "close" });
    response.end(
      accepted ? "Cortex has the answer. Return to the terminal.\n" : "This is not the login in progress.\n",
    );
  });

  constructor(private readonly say: (message: string) => void) {}

  /** Returns the redirect URI. Port 0 takes a free one. */
  async listen(port = 0): Promise<string> {
    await once(this.server.listen(port, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/callback`;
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
    this.server.close();
    this.server.closeAllConnections();
  }
}
