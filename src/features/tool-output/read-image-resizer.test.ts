import { imageMeta } from "image-meta";
import jpeg from "jpeg-js";
import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { toolRig } from "../../../test/support/tool-calls.js";
import { readImageResizer } from "./read-image-resizer.js";
import { scaleImage } from "./scale-image.js";

/** Red on the left, blue on the right. */
function pixels(width, height) {
  const data = Buffer.alloc(width * height * 4);
  for (let at = 0; at < width * height; at++)
    data.writeUInt32BE(at % width < width / 2 ? 0xff0000ff : 0x0000ffff, at * 4);
  return { width, height, data };
}
const png = (width, height) => PNG.sync.write(Object.assign(new PNG(), pixels(width, height)));

async function shown(bytes, model = "anthropic/claude-opus") {
  const { after, read } = await toolRig([readImageResizer(scaleImage)], { host: "opencode" });
  const images = [{ mime: "image/any", base64: bytes.toString("base64") }];
  return (await after(read("a"), { images }, { model })).replaceOutput;
}

test("scales a PNG and keeps its picture", async () => {
  const { output, images } = await shown(png(3136, 20));
  const { width, height, data } = PNG.sync.read(Buffer.from(images[0].base64, "base64"));
  expect([width, height, data.readUInt32BE(0), data.readUInt32BE(data.length - 4)]).toEqual([
    1568, 10, 0xff0000ff, 0x0000ffff,
  ]);
  expect(output).toContain("from 3136x20 to 1568x10, about 21 tokens");
});

test("a photo keeps its orientation", async () => {
  const turned = Buffer.from("4578696600004d4d002a00000008000101120003000000010006000000000000", "hex");
  const { images } = await shown(jpeg.encode({ ...pixels(3136, 16), exifBuffer: turned } as never).data);
  expect(imageMeta(Buffer.from(images[0].base64, "base64"))).toMatchObject({
    type: "jpg",
    width: 1568,
    orientation: 6,
  });
});

test("leaves what fits, and leaves out what it cannot scale and the API would refuse", async () => {
  const gif = (width) => Buffer.concat([Buffer.from("GIF89a"), Buffer.from(Uint16Array.of(width, 9, 0, 0).buffer)]);
  expect(await shown(png(100, 100))).toBeUndefined();
  expect(await shown(png(3136, 20), "openai/gpt")).toBeUndefined();
  expect(await shown(gif(3000))).toBeUndefined();
  expect(await shown(gif(9000))).toMatchObject({ images: [], output: expect.stringContaining("left out") });
});
