import { type ChildProcess, fork } from "node:child_process";
import { nodeProgram } from "../../system/node-program.js";
import { NO_WINDOW } from "../../system/windows.js";
import type { Embedder } from "./embedder.js";
import { MODEL } from "./model.js";
import type { ModelReply, ModelRequest } from "./model-process.js";
import { findOnnx } from "./onnx.js";

interface Waiter {
  resolve(vectors: Float32Array[]): void;
  reject(error: Error): void;
}

/** The pulled model. Its process starts at the first call, and again after a crash. */
export class LocalEmbedder implements Embedder {
  readonly model = `${MODEL.repository}@${MODEL.revision.slice(0, 8)}`;
  readonly englishOnly = true;
  readonly related = 0.5;
  readonly batchSize = 32;
  private child: ChildProcess | undefined;
  private readonly waiting = new Map<number, Waiter>();
  private nextId = 0;

  constructor(private readonly folder: string) {}

  embed(texts: readonly string[], urgent: boolean): Promise<Float32Array[]> {
    this.child ??= this.start();
    const request: ModelRequest = { id: this.nextId++, texts, urgent };
    // A send fails only when the process is gone, which its own event reports.
    this.child.send(request, () => undefined);
    return new Promise((resolve, reject) => this.waiting.set(request.id, { resolve, reject }));
  }

  close(): void {
    this.child?.kill();
  }

  private start(): ChildProcess {
    const child = fork(new URL("./model-process.js", import.meta.url), [this.folder, findOnnx(this.folder) ?? ""], {
      execPath: nodeProgram(),
      execArgv: ["--max-semi-space-size=2"],
      serialization: "advanced",
      ...NO_WINDOW,
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    let complaint = "";
    child.stderr?.on("data", (chunk) => {
      complaint = (complaint + chunk).slice(-4000);
    });
    child.on("message", ({ id, vectors }: ModelReply) => {
      this.waiting.get(id)?.resolve(vectors);
      this.waiting.delete(id);
    });
    const fail = (cause: string): void => {
      if (this.child !== child) return;
      this.child = undefined;
      const error = new Error(`the model's process ended (${cause}); "cortex model pull" repairs damaged files`);
      for (const waiter of this.waiting.values()) waiter.reject(error);
      this.waiting.clear();
    };
    child.on("error", (error) => fail(error.message));
    child.on("close", (code, signal) => fail(/^\w*Error.{0,200}/m.exec(complaint)?.[0] ?? signal ?? `status ${code}`));
    return child;
  }
}
