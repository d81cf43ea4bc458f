// The program that holds the local model. In a process of its own, native code cannot take the runtime down with it.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { Tokenizer } from "@huggingface/tokenizers";

export interface ModelRequest {
  id: number;
  texts: readonly string[];
  urgent: boolean;
}

export interface ModelReply {
  id: number;
  vectors: Float32Array[];
}

const [folder = "", onnx = ""] = process.argv.slice(2);

/** This version of the package ships no declarations; its API is that of its dependency. */
const ort: typeof import("onnxruntime-common") = createRequire(import.meta.url)(onnx);

const MAX_TOKENS = 192;

const tokenizer = new Tokenizer(JSON.parse(readFileSync(join(folder, "tokenizer.json"), "utf8")), {});
// One thread leaves the other cores to the user.
const session = ort.InferenceSession.create(join(folder, "model_quantized.onnx"), { intraOpNumThreads: 1 });

/** The sum of the tokens' states, which points the same way as the mean that the model was trained on. */
async function embed(text: string): Promise<Float32Array> {
  const all: number[] = tokenizer.encode(text).ids;
  const ids = all.length > MAX_TOKENS ? [...all.slice(0, MAX_TOKENS - 1), ...all.slice(-1)] : all;
  const tensor = (values: number[]) => new ort.Tensor("int64", BigInt64Array.from(values, BigInt), [1, ids.length]);
  const output = await (await session).run({
    input_ids: tensor(ids),
    attention_mask: tensor(ids.map(() => 1)),
    token_type_ids: tensor(ids.map(() => 0)),
  });
  const states = output.last_hidden_state?.data as Float32Array;
  const sum = new Float32Array(states.length / ids.length);
  for (let index = 0; index < states.length; index++) (sum[index % sum.length] as number) += states[index] as number;
  return sum;
}

const queue: (ModelRequest & ModelReply)[] = [];

/** Takes one text at a time, so that a query waits for one item at most. */
async function work(): Promise<void> {
  while (queue.length > 0) {
    const job = queue.find(({ urgent }) => urgent) ?? (queue[0] as ModelRequest & ModelReply);
    job.vectors.push(await embed(job.texts[job.vectors.length] as string));
    await breathe();
    if (job.vectors.length < job.texts.length) continue;
    queue.splice(queue.indexOf(job), 1);
    process.send?.({ id: job.id, vectors: job.vectors } satisfies ModelReply);
  }
}

process.on("disconnect", () => process.exit());
process.on("message", (request: ModelRequest) => {
  if (queue.push({ ...request, vectors: [] }) === 1) void work();
});
