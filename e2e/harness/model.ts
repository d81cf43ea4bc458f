import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { anthropic } from "./protocols/anthropic.js";
import { chat } from "./protocols/chat.js";
import { gemini, geminiWhole } from "./protocols/gemini.js";
import type { WireCall } from "./protocols/protocol.js";
import { responses } from "./protocols/responses.js";
import type { Branch, Call, ModelRequest, Reply, Step } from "./script.js";

const PROTOCOLS = [anthropic, responses, chat, gemini, geminiWhole];

/** What the model says once its script has run out. */
const END_OF_SCRIPT = "Nothing more to do.";

export type Translate = (call: Call, request: ModelRequest) => WireCall[];

/** A model on loopback that answers from a script and records what it was sent. */
export class ScriptedModel {
  /** The requests since the last `play`. */
  requests: ModelRequest[] = [];
  /** What step functions threw since the last `play`, such as a failed `expect`. */
  errors: unknown[] = [];
  private branches: Branch[] = [];
  private translate: Translate = () => [];
  private serial = 0;
  private readonly server = createServer((request, response) => {
    this.answer(request, response).catch((error) => {
      this.errors.push(error);
      response.writeHead(400).end();
    });
  });

  static async start(): Promise<ScriptedModel> {
    const model = new ScriptedModel();
    await once(model.server.listen(0, "127.0.0.1"), "listening");
    return model;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  play(steps: Step[], branches: Branch[], translate: Translate): void {
    const main = { name: "main", matches: () => true, steps };
    this.branches = [...branches, main].map((branch) => ({ ...branch, steps: [...branch.steps] }));
    this.translate = translate;
    this.requests = [];
    this.errors = [];
  }

  close(): void {
    this.server.closeAllConnections();
    this.server.close();
  }

  private async answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const protocol = PROTOCOLS.find(({ path }) => path === incoming.url?.split("?")[0]);
    if (!protocol || incoming.method !== "POST") return void response.writeHead(404).end();

    const raw = await text(incoming);
    const body = JSON.parse(raw);
    const view = protocol.view(body);
    const request: ModelRequest = {
      ...view,
      model: body.model,
      text: [view.system, ...view.messages.map((message) => message.text)].join("\n"),
      results: view.messages.filter(({ role }) => role === "tool").map((message) => message.text),
      raw,
      body,
      branch: "main",
    };
    const branch = this.branches.find(({ matches }) => matches(request));
    request.branch = branch?.name ?? "main";
    this.requests.push(request);

    const reply = await resolveStep(branch?.steps.shift() ?? END_OF_SCRIPT, request);
    if (reply.status) {
      const error = { type: "api_error", message: "scripted failure", ...reply.error };
      response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
      return void response.end(JSON.stringify({ type: "error", error }));
    }
    const calls = (reply.calls ?? [])
      .flatMap((call) => this.translate(call, request))
      .map((call) => ({ ...call, id: `call_${++this.serial}` }));
    const id = `msg_${++this.serial}`;
    response.writeHead(200, { "content-type": "text/event-stream", ...reply.headers });
    response.end(
      protocol.stream({ id, model: body.model, text: reply.text, calls, tokens: reply.tokens ?? 10 }).join(""),
    );
  }
}

async function resolveStep(step: Step, request: ModelRequest): Promise<Reply> {
  const answer = typeof step === "function" ? await step(request) : step;
  if (typeof answer === "string") return { text: answer };
  return "tool" in answer ? { calls: [answer] } : answer;
}
