import { AIMessage } from "@langchain/core/messages";
import { fakeModel } from "@langchain/core/testing";

/** Stands in for your chat model, so that the examples need no key: it answers once, with all that it was sent. */
export function echoModel(): ReturnType<typeof fakeModel> {
  return fakeModel().respond((messages) => new AIMessage(messages.map(({ text }) => text).join("\n")));
}
