// OpenCode 1 runs its formatter and diagnostics only inside its own edit tool, which a plugin cannot call. So that tool
// stays in place: before it runs, an edit by anchors is given the text to replace, and afterwards its result the anchors.
import { Blocked } from "../../../../plugin-kit/link.js";
import { messageOf } from "../../../../system/errors.js";
import type { HostEdit, ToolResult } from "../../extension.js";
import type { Fields } from "../content.js";
import { addHiddenArguments } from "../workarounds.js";
import type { Thread1 } from "./thread.js";

const CANNOT_ASK =
  "Nothing was written. To move or delete a file, call move_file. Otherwise read the file again and retry, or use write if its line endings are mixed.";

interface Running {
  /** Tells the runtime what the host's tool answered. */
  answer(output: string): void;
  abandon(): void;
  result: Promise<ToolResult>;
}

export class AnchoredEdits {
  private readonly running = new Map<string, Running>();
  /** By file. The host matches text loosely, so it must not be given a piece that a parallel edit has just changed. */
  private readonly latest = new Map<unknown, Promise<unknown>>();

  /** Resolves once `args` are fit for the host's tool. Throws the runtime's refusal, such as of a stale anchor. */
  prepare(thread: Thread1, callId: string, args: Fields): Promise<void> {
    return new Promise((ready, refuse) => {
      const edit = ({ oldString, newString }: HostEdit): Promise<string> =>
        new Promise((answer, fail) => {
          const abandon = (): void => fail(new Error("the host's edit failed"));
          this.running.set(callId, { answer, abandon, result });
          addHiddenArguments(args, { oldString, newString });
          ready();
        });
      const call = { edit, ask: () => Promise.reject(new Error(CANNOT_ASK)), signal: new AbortController().signal };
      const result = Promise.resolve(this.latest.get(args.filePath)).then(async () =>
        thread.instance.runTool(await thread.where(), "edit", args, call),
      );
      const ended = result
        .catch((error) => refuse(new Blocked(messageOf(error))))
        .finally(() => {
          this.running.delete(callId);
          if (this.latest.get(args.filePath) === ended) this.latest.delete(args.filePath);
        });
      this.latest.set(args.filePath, ended);
    });
  }

  /** What the model is told in place of `output`. The edit was made, so a lost runtime leaves the host's own words. */
  async finish(callId: string, output: string): Promise<string> {
    const call = this.running.get(callId);
    call?.answer(output);
    return (await call?.result.catch(() => undefined))?.output ?? output;
  }

  /** For a call that the host refused or the user interrupted, after which no hook runs. */
  abandon(callId: string): void {
    this.running.get(callId)?.abandon();
  }
}
