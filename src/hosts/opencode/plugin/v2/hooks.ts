import { isDisabled } from "../../../../config/run.js";
import { leaveOut } from "../../../../plugin-kit/disabled.js";
import type { Payload } from "../../protocol.js";
import { dataUrl, imagesOf, isImage, joined, windowOf } from "../content.js";
import type { ToolCall } from "../thread.js";
import { callIdOf, replaceMessage } from "../workarounds.js";
import { Instance2 } from "./instance.js";
import { forModel, modelOf, outline, repair, textOf, withText } from "./messages.js";
import type { Thread2 } from "./thread.js";
import type { Call, Host, SessionHooks, ToolHooks } from "./types.js";

async function onPrompt(thread: Thread2, event: SessionHooks["prompt"]): Promise<void> {
  const { instance } = thread;
  // A prompt that steers a running turn leaves that turn's model as it is.
  if (!thread.busy) await thread.restoreModel();
  const info = await thread.info();
  const model = info.model ?? (await instance.host.model.default()).data;
  const agent = info.agent ?? thread.agent ?? (await instance.host.agent.list()).data[0]?.id;
  Object.assign(thread, { fresh: !info.outcome, parent: info.parentID, agent, model: modelOf(model) });
  const reply = await thread.prompt({
    text: event.prompt.text,
    id: event.messageID,
    synthetic: false,
    variant: model?.variant,
  });
  thread.busy = true;
  if (reply?.agent) await thread.api("switchAgent", { agent: reply.agent });
  if (reply?.model && (await instance.modelInfo(reply.model))) await thread.useModel(reply.model);
  const text = joined(await thread.carried, reply?.text);
  thread.carried = undefined;
  if (text) event.metadata = { ...event.metadata, cortexText: text };
  await thread.tell();
}

/** Runs before each request to the model. */
async function onContext(thread: Thread2, request: SessionHooks["context"]): Promise<void> {
  const { instance } = thread;
  const { agent, model, options, tools } = request;
  Object.assign(thread, { busy: true, agent, model: modelOf(model), patches: !tools.edit });
  const info = await instance.modelInfo(thread.model);
  thread.usage.limit = windowOf(info?.limit);
  thread.noteCompaction();
  thread.standing ??= instance.host.storage.get(thread.id);
  const messages = forModel(request.messages);
  request.messages = messages;
  const first = messages.find(({ role }) => role === "user");
  if (first) messages[messages.indexOf(first)] = withText(first, await thread.standing);
  repair(messages, (await thread.send({ event: "Transform", messages: outline(messages) }))?.repairs);

  await Promise.all(
    Object.entries(tools).map(async ([name, tool]) => {
      tools[name] = { ...tool, description: await instance.describe(thread, name, tool.description) };
    }),
  );
  const { temperature, topP, maxTokens: maxOutputTokens, reasoningEffort } = options;
  const { family, capabilities, limit, settings, variants = [] } = info ?? {};
  const reply = await thread.send({
    event: "Params",
    params: { temperature, topP, maxOutputTokens, effort: reasoningEffort ?? model.variant },
    turnParams: thread.turnParams,
    variants: Object.fromEntries(variants.map(({ id, settings }) => [id, settings ?? {}])),
    model: info && { family, capabilities, limit, effort: settings?.reasoningEffort },
  });
  for (const [name, value] of Object.entries({ ...reply?.params, ...reply?.options })) {
    const key = name === "maxOutputTokens" ? "maxTokens" : name;
    if (value === null) delete options[key];
    else options[key] = value;
  }
}

async function onCompaction(thread: Thread2, request: SessionHooks["compaction"]): Promise<void> {
  request.messages = forModel(request.messages);
  const text = await thread.compacting();
  if (text) request.messages.push({ role: "user", content: [{ type: "text", text }] });
}

async function onRetry(thread: Thread2, event: SessionHooks["retry"]): Promise<void> {
  if (event.agent === "title") return;
  const report = (error: Payload<"ModelError">["error"], retrying: boolean) =>
    thread.send({ event: "ModelError", error, retrying });
  const { type: name, message, status, retryAfterMs } = event.error;
  let reply = await report({ name, message, status, retryAfterMs }, event.decision.retry);
  // The host would end the turn on a model that it does not know, and ask no plugin.
  while (reply?.prompt && reply.model && !(await thread.instance.modelInfo(reply.model)))
    reply = await report({ message: `Model not found: ${reply.model.providerID}/${reply.model.modelID}` }, false);
  if (reply?.block) {
    event.decision = { retry: false };
    thread.instance.link.show({ level: "error", message: reply.block });
    replaceMessage(event.error, reply.block);
    return thread.restoreModel();
  }
  if (!reply?.prompt) return;
  if (reply.model) await thread.useModel(reply.model);
  // The same request can be sent again, except that a compaction waits for this step to be over.
  if (reply.compact) thread.resuming = await thread.goOn(reply);
  event.decision = reply.compact ? { retry: false } : { retry: true, delay: 0 };
}

const isInScript = (thread: Thread2, { tool, id }: Call): boolean => tool !== "execute" && thread.scripts.has(id);

async function toolCall(thread: Thread2, call: Call): Promise<ToolCall> {
  thread.agent = call.agent;
  const servers = (await thread.instance.host.mcp.list()).data.map(({ name }) => name);
  const id = callIdOf(call.id, call.tool, isInScript(thread, call));
  return { tool: { id, name: call.tool, args: call.input ?? {} }, servers };
}

async function beforeTool(thread: Thread2, call: Call): Promise<void> {
  const changed = await thread.guard(await toolCall(thread, call));
  if (changed) call.input = { ...call.input, ...changed };
  if (call.tool === "execute") thread.scripts.set(call.id, []);
}

async function afterTool(thread: Thread2, call: ToolHooks["execute.after"]): Promise<void> {
  const { result = {}, error } = call;
  const files = Array.isArray(result.content) ? result.content.filter(({ type }) => type === "file") : [];
  const output = error?.message ?? textOf(result.content);
  const reply = await thread.toolDone({
    ...(await toolCall(thread, call)),
    output,
    failed: error ? true : undefined,
    exitCode: result.metadata?.exit ?? undefined,
    subagent: result.metadata?.sessionID ?? result.metadata?.sessionId,
    images: imagesOf(files),
  });
  // The model sees only what a script returns, so text for a call inside one waits for the script's end.
  const texts = thread.scripts.get(call.id) ?? [];
  if (reply?.text) texts.push(reply.text);
  const inScript = isInScript(thread, call);
  if (!inScript) thread.scripts.delete(call.id);
  const shown = joined(reply?.output ?? output, ...(inScript ? [] : texts));
  if (error) error.message = shown;
  else if (shown !== output || reply?.images) {
    const added = reply?.images?.map((image) => ({ type: "file", mime: image.mime, uri: dataUrl(image) }));
    const kept = added ? [...files.filter((file) => !isImage(file)), ...added] : files;
    call.result = { ...result, content: [{ type: "text", text: shown }, ...kept] };
  }
  if (reply?.compact) await thread.api("compact");
  await thread.tell();
}

/** Resolves with what unloads the plugin. */
export async function setup(host: Host): Promise<() => Promise<void>> {
  if (isDisabled(process.env)) {
    await host.session.hook("prompt", leaveOut);
    return async () => undefined;
  }
  const instance = await new Instance2(host).load();
  const { link } = instance;
  await instance.contribute();

  const inThread = <Event extends { sessionID: string }>(hook: (thread: Thread2, event: Event) => Promise<void>) =>
    link.bestEffort((event: Event) => hook(instance.thread(event.sessionID), event));
  await host.session.hook("prompt", inThread(onPrompt));
  await host.session.hook("context", inThread(onContext));
  await host.session.hook("compaction", inThread(onCompaction));
  await host.session.hook("retry", inThread(onRetry));
  await host.session.hook(
    "experimental.idle",
    inThread((thread) => thread.stopped(false)),
  );
  await host.tool.hook("execute.before", inThread(beforeTool));
  await host.tool.hook("execute.after", inThread(afterTool));

  const closing = new AbortController();
  const listen = async (): Promise<void> => {
    for await (const event of host.event.subscribe({ signal: closing.signal })) {
      const thread = instance.threads.get(event.data?.sessionID ?? event.data?.form?.sessionID ?? "");
      if (thread) link.later(thread.observe(event));
    }
  };
  listen().catch((error) => closing.signal.aborted || link.report(error));
  return () => {
    closing.abort();
    return instance.close();
  };
}
