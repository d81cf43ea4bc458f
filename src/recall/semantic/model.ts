import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Paths } from "../../config/paths.js";
import type { Config } from "../../config/schema.js";
import { CortexError, messageOf } from "../../system/errors.js";
import { networkFetch } from "../../system/network.js";
import { findOnnx } from "./onnx.js";

export interface ModelFile {
  path: string;
  bytes: number;
  sha256: string;
}

export interface Model {
  repository: string;
  revision: string;
  files: readonly ModelFile[];
}

/** all-MiniLM-L6-v2 by Sentence Transformers (Apache-2.0), in Xenova's 8-bit ONNX export. */
export const MODEL: Model = {
  repository: "Xenova/all-MiniLM-L6-v2",
  revision: "751bff37182d3f1213fa05d7196b954e230abad9",
  files: [
    {
      path: "tokenizer.json",
      bytes: 711_661,
      sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
    {
      path: "onnx/model_quantized.onnx",
      bytes: 22_972_370,
      sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
  ],
};

const STALL_MS = 120_000;

export function modelFolder(config: Config, paths: Paths): string {
  const models = config.model_dir?.replace(/^~(?=\/|$)/, paths.userHome) ?? "models";
  return resolve(config.model_dir ? "" : paths.dataDir, models, basename(MODEL.repository));
}

/** A file gets its name only once it is whole and checked. */
export const hasModelFiles = (folder: string): boolean =>
  MODEL.files.every(({ path }) => existsSync(join(folder, basename(path))));

/** Whether the model is there, and the library that runs it. */
export const isPulled = (folder: string): boolean => hasModelFiles(folder) && findOnnx(folder) !== undefined;

async function sha256Of(file: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return hash.digest("hex");
}

async function download(url: string, file: ModelFile, target: string, advance: (bytes: number) => void): Promise<void> {
  const partial = `${target}.${process.pid}.part`;
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(new Error("the download stalled")), STALL_MS);
  try {
    const response = await networkFetch(url, { signal: stalled.signal });
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
    async function* counted(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
      let received = 0;
      for await (const chunk of chunks) {
        received += chunk.length;
        if (received > file.bytes) throw new Error("it is larger than expected");
        timer.refresh();
        advance(chunk.length);
        yield chunk;
      }
    }
    await pipeline(counted(response.body), createWriteStream(partial));
    if ((await sha256Of(partial)) !== file.sha256) throw new Error("its checksum is not the expected one");
    await rename(partial, target);
  } catch (error) {
    const cause = messageOf((error as Error).cause ?? error);
    throw new CortexError("unavailable", `could not fetch ${url}: ${cause}. Run "cortex model pull" to try again.`);
  } finally {
    clearTimeout(timer);
    await rm(partial, { force: true });
  }
}

/** Fetches the files that are missing or damaged from a Hugging Face `hub`, and returns how many bytes that took. */
export async function pullModel(
  folder: string,
  hub: string,
  advance: (bytes: number) => void,
  model = MODEL,
): Promise<number> {
  await mkdir(folder, { recursive: true });
  let fetched = 0;
  for (const file of model.files) {
    const target = join(folder, basename(file.path));
    if (existsSync(target) && (await sha256Of(target)) === file.sha256) {
      advance(file.bytes);
      continue;
    }
    const url = `${hub.replace(/\/+$/, "")}/${model.repository}/resolve/${model.revision}/${file.path}`;
    await download(url, file, target, advance);
    fetched += file.bytes;
  }
  return fetched;
}
