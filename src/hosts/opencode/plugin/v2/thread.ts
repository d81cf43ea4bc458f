import { isDeepStrictEqual } from "node:util";
import type { Model, Reply } from "../../protocol.js";
import { type Fields, joined, tokensOf } from "../content.js";
import { Thread } from "../thread.js";
import { postNotices } from "../workarounds.js";
import type { Instance2 } from "./instance.js";
import { modelOf, refOf, textOf } from "./messages.js";
import type { HostEvent, ModelRef, Verb } from "./types.js";

export class Thread2 extends Thread {
  /** The step that is about to fail is followed by a compaction, and the turn goes on after that. */
  resuming = false;
  /** What was injected after the last compaction; it goes into every request. */
  standing?: Promise<string | undefined>;
  /** For each running script of the `execute` tool, the text that hooks added to the calls which it made. */
  readonly scripts = new Map<string, string[]>();
  /** The user's own model, while the session is switched to another. */
  private chosen?: ModelRef;

  constructor(
    id: string,
    readonly instance: Instance2,
  ) {
    super(id);
  }

  api(verb: Verb, fields?: Fields): Promise<unknown> {
    return this.instance.host.session[verb]({ ...fields, sessionID: this.id });
  }

  info() {
    return this.instance.host.session.get({ sessionID: this.id });
  }

  /** Shows the notices that have gathered. A sub-agent leaves that to the user's own session. */
  async tell(): Promise<void> {
    if (!this.parent) await postNotices(this.instance.host, this.id, this.instance.notices);
  }

  async useModel(model: Model): Promise<void> {
    this.chosen ??= (await this.info()).model ?? (await this.instance.host.model.default()).data;
    this.model = model;
    await this.api("switchModel", { model: refOf(model) });
  }

  /** A switch is stored with the session, so it is undone when the turn is over, unless the user has switched since. */
  async restoreModel(): Promise<void> {
    const { chosen } = this;
    this.chosen = undefined;
    if (chosen && isDeepStrictEqual(modelOf((await this.info()).model), this.model))
      await this.api("switchModel", { model: refOf({ ...chosen, modelID: chosen.id }, chosen.variant) });
  }

  /** Resolves with whether another turn was started. */
  async goOn(reply: Reply | undefined): Promise<boolean> {
    if (reply?.compact) await this.api("compact");
    if (!reply?.prompt) return false;
    const added = await this.prompt({ text: reply.prompt, synthetic: true });
    await this.api("synthetic", { text: joined(reply.prompt, added?.text) });
    return true;
  }

  async transcript() {
    return (await this.instance.host.session.context({ sessionID: this.id }))
      .filter(({ type }) => type === "user" || type === "assistant")
      .map(({ type, text, content = [], error }) => ({
        role: type,
        text: text ?? textOf(content),
        tools: content.flatMap((part) => (part.type === "tool" ? part.name : [])),
        error: error?.message,
      }));
  }

  async stopped(aborted: boolean): Promise<void> {
    const reply = (await this.transcript()).findLast(({ role }) => role === "assistant")?.text ?? "";
    const below = [...this.instance.threads.values()].filter(({ parent, busy }) => parent === this.id && busy);
    const stop = { reply, aborted, continued: this.continued, backgroundTasks: below.length };
    if (!(await this.goOn(await this.send({ event: "Stop", ...stop })))) await this.finished();
  }

  /** Events lag behind hooks, so whichever comes first after a compaction calls this. */
  noteCompaction(): void {
    if (!this.summarising) return;
    this.summarising = false;
    this.standing = this.compacted().then(async (text) => {
      await this.instance.host.storage.set(this.id, text ?? "");
      return text;
    });
  }

  async observe({ type, data = {} }: HostEvent): Promise<void> {
    if (type === "session.deleted") {
      await this.instance.deleted(this);
      await this.instance.host.storage.remove(this.id);
    } else if (type === "session.step.ended" && !this.summarising)
      this.usage.tokens = data.tokens && tokensOf(data.tokens);
    else if (type === "session.compaction.failed") this.summarising = false;
    else if (type === "session.compaction.ended") this.noteCompaction();
    else if (type === "session.execution.interrupted") await this.stopped(true);
    else if (type === "session.execution.failed" && this.resuming) this.resuming = false;
    else if (type === "session.execution.failed") await this.finished();
    else if (type === "permission.asked" || type === "form.created") {
      const message = data.form?.title ?? `${data.action}: ${data.resources?.join(", ")}`;
      await this.send({ event: "Attention", reason: type === "form.created" ? "question" : "permission", message });
    }
    if (/^session\.execution\.(?!started)/.test(type) && !this.busy) await this.tell();
  }

  private async finished(): Promise<void> {
    this.busy = this.resuming = false;
    await this.restoreModel();
    if (this.parent) await this.end("done");
  }
}
