// Streams, with the transforms that a browser has for text and compression.
import { deflateSync, gunzipSync, gzipSync, inflateSync, unzlibSync, zlibSync } from "fflate";
import * as streams from "web-streams-polyfill";
import { define, defineClasses } from "./define";

define(globalThis, { ...streams });

class Transform<In, Out> {
  readable: ReadableStream<Out>;
  writable: WritableStream<In>;

  constructor(transformer: Transformer<In, Out>) {
    ({ readable: this.readable, writable: this.writable } = new TransformStream(transformer, undefined, { highWaterMark: 1 }));
  }
}

type Codecs = Record<string, (bytes: Uint8Array) => Uint8Array>;

/** A transform that answers once its input has ended. */
function coding(name: string, codecs: Codecs) {
  return class extends Transform<BufferSource, Uint8Array> {
    constructor(format: string) {
      if (!Object.hasOwn(codecs, format)) throw new TypeError(`Failed to construct '${name}': Unsupported compression format: '${format}'`);
      const chunks: BufferSource[] = [];
      super({
        transform: (chunk) => void chunks.push(chunk),
        flush: async (out) => out.enqueue(codecs[format](new Uint8Array(await new Blob(chunks).arrayBuffer()))),
      });
    }
  };
}

class Encoding extends Transform<string, Uint8Array> {
  constructor() {
    super({ transform: (text, out) => out.enqueue(new TextEncoder().encode(text)) });
  }
}

class Decoding extends Transform<BufferSource, string> {
  constructor(label?: string, options?: TextDecoderOptions) {
    const decoder = new TextDecoder(label, options);
    const pass = (text: string, out: TransformStreamDefaultController<string>) => void (text && out.enqueue(text));
    super({ transform: (bytes, out) => pass(decoder.decode(bytes, { stream: true }), out), flush: (out) => pass(decoder.decode(), out) });
  }
}

defineClasses({
  CompressionStream: coding("CompressionStream", { gzip: (bytes) => gzipSync(bytes, { mtime: 0 }), deflate: zlibSync, "deflate-raw": deflateSync }),
  DecompressionStream: coding("DecompressionStream", { gzip: gunzipSync, deflate: unzlibSync, "deflate-raw": inflateSync }),
  TextEncoderStream: Encoding,
  TextDecoderStream: Decoding,
});
