import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { Image } from "../../pipeline/events.js";
import type { Hook } from "../../pipeline/hook.js";
import { messageOf } from "../../system/errors.js";
import type { Scaled, ScaleJob } from "./scale-image.js";

// Anthropic's API scales down an image past LONG_EDGE, and refuses the whole request past MAX_EDGE or MAX_BASE64.
const LONG_EDGE = 1568;
const MAX_EDGE = 8000;
const MAX_BASE64 = 5 * 1024 * 1024;
const MAX_DECODED_PIXELS = 50_000_000;
const PIXELS_PER_TOKEN = 750;
const SCALE_TIMEOUT_MS = 8000;

async function inWorker(scaleJob: ScaleJob): Promise<Scaled> {
  const worker = new Worker(new URL("./scale-image.js", import.meta.url), { workerData: { scaleJob } });
  try {
    return (await once(worker, "message", { signal: AbortSignal.timeout(SCALE_TIMEOUT_MS) }))[0];
  } finally {
    void worker.terminate();
  }
}

type Scale = (job: ScaleJob) => Promise<Scaled> | Scaled;

/** `undefined` for an image that is fine as it is. */
async function fitted(image: Image, scale: Scale): Promise<{ image?: Image; note: string } | undefined> {
  const bytes = Buffer.from(image.base64, "base64");
  const { type, width = 0, height = 0 } = (await import("image-meta")).imageMeta(bytes);
  if (Math.max(width, height) <= LONG_EDGE && image.base64.length <= MAX_BASE64) return undefined;
  try {
    if (type !== "png" && type !== "jpg") throw new Error("only PNG and JPEG can be scaled");
    if (width * height > MAX_DECODED_PIXELS) throw new Error("it has more than 50 megapixels");
    const { mime, base64, ...size } = await scale({ bytes, type, longEdge: LONG_EDGE, maxBase64: MAX_BASE64 });
    const tokens = Math.ceil((size.width * size.height) / PIXELS_PER_TOKEN);
    const note = `[Image scaled from ${width}x${height} to ${size.width}x${size.height}, about ${tokens} tokens.]`;
    return { image: { mime, base64 }, note };
  } catch (error) {
    if (Math.max(width, height) <= MAX_EDGE && image.base64.length <= MAX_BASE64) return undefined;
    return { note: `[A ${width}x${height} image is left out: the model would refuse it, and ${messageOf(error)}.]` };
  }
}

export const readImageResizer = (scale: Scale = inWorker): Hook => ({
  name: "read-image-resizer",
  tier: "core",
  summary:
    "For Claude models, scales a PNG or JPEG that was read to 1,568 px on its long edge, and leaves out an image that the API would refuse.",
  stage: "rewrite",
  needs: ["PostToolUse:replaceOutput"],
  standsDown: ({ traits, native }) =>
    native.imageScaling ? "the host scales images itself" : !traits.reportsImages && "the plugin sends no images",
  timeoutMs: SCALE_TIMEOUT_MS + 1000,
  on: {
    PostToolUse({ call, session, images, output }) {
      if (call.kind !== "read" || !images?.length || !/anthropic|claude/i.test(session.model ?? "")) return;
      const results = images.map((image) => (image.mime.startsWith("image/") ? fitted(image, scale) : undefined));
      return Promise.all(results).then((changes) => {
        const notes = changes.flatMap((change) => change?.note ?? []);
        const kept = images.flatMap((image, at) => (changes[at] ? (changes[at].image ?? []) : image));
        return notes.length > 0
          ? { type: "replaceOutput", output: [output, ...notes].join("\n"), images: kept }
          : undefined;
      });
    },
  },
});
