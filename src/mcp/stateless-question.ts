// A stateless client cannot be sent a request. A question is the call's result, and the client repeats the call with the answer.
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Elicit } from "../gateway/server-connection.js";
import { sha256 } from "../scope/id.js";

class Unanswered extends Error {
  constructor(readonly question: InputRequiredResult) {
    super("the user has to answer first");
  }
}

/** `undefined` unless the request's client is stateless and shows forms. */
export function statelessAsker({ mcpReq }: ServerContext): Elicit | undefined {
  const envelope = mcpReq.envelope as Record<string, ClientCapabilities | undefined> | undefined;
  if (!envelope?.[CLIENT_CAPABILITIES_META_KEY]?.elicitation) return undefined;
  return async (params) => {
    // An answer counts only for the very question that was put.
    const key = sha256(params.message).slice(0, 16);
    const answer = inputResponse(mcpReq.inputResponses, key);
    if (answer.kind === "elicit")
      return { action: answer.action, content: answer.content } as Awaited<ReturnType<Elicit>>;
    throw new Unanswered(inputRequired({ inputRequests: { [key]: { method: "elicitation/create", params } } }));
  };
}

export function asQuestion(error: unknown): InputRequiredResult {
  if (error instanceof Unanswered) return error.question;
  throw error;
}
