// FileReader and IndexedDB, which do their real work in memory.
import * as database from "fake-indexeddb";
import { clock } from "./clock";
import { define, defineClasses } from "./define";

const binary = (bytes: ArrayBuffer) => Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join("");

class Reader extends EventTarget {
  readyState = 0;
  result: unknown = null;
  error = null;

  #read(method: string, blob: Blob, convert: (bytes: ArrayBuffer) => unknown): void {
    if (!(blob instanceof Blob)) throw new TypeError(`Failed to execute '${method}' on 'FileReader': parameter 1 is not of type 'Blob'.`);
    this.readyState = 1;
    void blob.arrayBuffer().then((bytes) => clock.post(() => {
      if (this.readyState !== 1) return;
      Object.assign(this, { readyState: 2, result: convert(bytes) });
      for (const type of ["load", "loadend"]) this.dispatchEvent(new ProgressEvent(type, { lengthComputable: true, loaded: blob.size, total: blob.size }));
    }));
  }
  readAsText(blob: Blob, encoding?: string): void {
    this.#read("readAsText", blob, (bytes) => new TextDecoder(encoding).decode(bytes));
  }
  readAsArrayBuffer(blob: Blob): void {
    this.#read("readAsArrayBuffer", blob, (bytes) => bytes);
  }
  readAsBinaryString(blob: Blob): void {
    this.#read("readAsBinaryString", blob, binary);
  }
  readAsDataURL(blob: Blob): void {
    this.#read("readAsDataURL", blob, (bytes) => `data:${blob.type || "application/octet-stream"};base64,${btoa(binary(bytes))}`);
  }
  abort(): void {
    this.readyState = 2;
  }
}
for (const holder of [Reader, Reader.prototype]) define(holder, { EMPTY: 0, LOADING: 1, DONE: 2 });

defineClasses({ FileReader: Reader });
define(globalThis, Object.fromEntries(Object.entries(database).filter(([name]) => /^(IDB|indexedDB)/.test(name))));
