// Decodes in plain JavaScript, which takes a second or more for a photo. So this file is run as a worker thread.
import { parentPort, workerData } from "node:worker_threads";
import jpeg from "jpeg-js";
import { PNG } from "pngjs";
import type { Image } from "../../pipeline/events.js";

export interface ScaleJob {
  bytes: Uint8Array;
  type: "png" | "jpg";
  longEdge: number;
  maxBase64: number;
}

export type Scaled = Image & { width: number; height: number };

interface Pixels {
  width: number;
  height: number;
  data: Buffer;
}

const QUALITIES = [80, 60, 40];

/** Each new pixel is the mean of those that it covers, weighted by their opacity. */
function shrink({ width: fromWidth, height: fromHeight, data: from }: Pixels, factor: number): Pixels {
  const [width, height] = [Math.max(Math.round(fromWidth * factor), 1), Math.max(Math.round(fromHeight * factor), 1)];
  const sums = new Float32Array(width * height * 4);
  const counts = new Uint32Array(width * height);
  for (let y = 0, at = 0; y < fromHeight; y++) {
    const row = Math.floor((y * height) / fromHeight) * width;
    for (let x = 0; x < fromWidth; x++, at += 4) {
      const pixel = row + Math.floor((x * width) / fromWidth);
      const alpha = from[at + 3] ?? 0;
      counts[pixel] = (counts[pixel] ?? 0) + 1;
      for (let channel = 0; channel < 4; channel++) {
        const value = channel === 3 ? alpha : (from[at + channel] ?? 0) * alpha;
        sums[pixel * 4 + channel] = (sums[pixel * 4 + channel] ?? 0) + value;
      }
    }
  }
  const mean = (sum: number, at: number): number => sum / ((at % 4 === 3 ? counts[at >> 2] : sums[at | 3]) || 1) + 0.5;
  return { width, height, data: Buffer.from(Uint8Array.from(sums, mean)) };
}

/** A PNG stays a PNG if that fits, and else becomes a JPEG. Throws for an image that cannot be decoded or made to fit. */
export function scaleImage({ bytes, type, longEdge, maxBase64 }: ScaleJob): Scaled {
  const source = type === "png" ? PNG.sync.read(Buffer.from(bytes)) : jpeg.decode(bytes, { maxMemoryUsageInMB: 1024 });
  const pixels = shrink(source, Math.min(longEdge / Math.max(source.width, source.height), 1));
  const { width, height } = pixels;
  if (type === "png") {
    const base64 = PNG.sync.write(Object.assign(new PNG(), pixels)).toString("base64");
    if (base64.length <= maxBase64) return { mime: "image/png", base64, width, height };
  }
  // A photo's EXIF block says which way is up. The decoder leaves one byte of its header in front.
  const exifBuffer = (source as { exifBuffer?: Uint8Array }).exifBuffer?.subarray(1);
  const photo = { ...pixels, exifBuffer: exifBuffer && Buffer.concat([Buffer.from("Exif\0\0"), exifBuffer]) };
  for (const quality of QUALITIES) {
    const base64 = jpeg.encode(photo, quality).data.toString("base64");
    if (base64.length <= maxBase64) return { mime: "image/jpeg", base64, width, height };
  }
  throw new Error("it is too large even at low quality");
}

if (workerData?.scaleJob) parentPort?.postMessage(scaleImage(workerData.scaleJob));
