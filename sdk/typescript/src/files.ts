// A run's files, over the service's routes.
import { bytesOf } from "./json.js";
import type { Service } from "./service.js";
import type * as wire from "./wire.js";

/** Text is written as UTF-8. */
export type FileContent = string | ArrayBufferLike | ArrayBufferView | Blob;

const parallelReads = 8;

/** @internal */
export function fileEntries(files: Record<string, FileContent> = {}): [string, FileContent][] {
  if (typeof files !== "object" || files === null || Symbol.iterator in files) throw new TypeError('files must be an object of contents by name, such as { "a.csv": text }.');
  return Object.entries(files);
}

/** @internal */
export async function toBytes(what: string, content: FileContent): Promise<Uint8Array> {
  const bytes = typeof content === "string" ? Buffer.from(content) : bytesOf(content instanceof Blob ? await content.arrayBuffer() : content);
  if (!bytes) throw new TypeError(`${what} must be a string, bytes or a Blob.`);
  return bytes;
}

/** @internal */
export class RunFiles {
  readonly #service: Service;
  readonly #path: string;

  constructor(service: Service, runPath: string) {
    this.#service = service;
    this.#path = `${runPath}/files`;
  }

  async write(name: string, content: FileContent, giveUp?: AbortSignal): Promise<void> {
    const body = await toBytes(`The content of the file "${name}"`, content);
    await this.#service.request({ method: "PUT", path: this.#pathOf(name), body, mayCollide: true, giveUp });
  }

  async read(name: string): Promise<Uint8Array> {
    return this.#service.request({ method: "GET", path: this.#pathOf(name) });
  }

  async list(): Promise<wire.Files> {
    return (await this.#service.request<{ files: wire.Files }>({ method: "GET", path: this.#path })).files;
  }

  async readAll(files: wire.Files = []): Promise<Record<string, Uint8Array>> {
    const entries: [string, Uint8Array][] = [];
    for (let i = 0; i < files.length; i += parallelReads) {
      const some = files.slice(i, i + parallelReads);
      entries.push(...(await Promise.all(some.map(async ({ path }): Promise<[string, Uint8Array]> => [path, await this.read(path)]))));
    }
    return Object.fromEntries(entries);
  }

  #pathOf(name: string): string {
    if (typeof name !== "string" || name === "") throw new TypeError("A file needs a name.");
    const parts = name.toWellFormed().split("/").map(encodeURIComponent);
    // An empty or dotted part would be resolved as part of the URL, and lead to another route.
    const plain = parts.every((part) => !/^\.{0,2}$/.test(part));
    return `${this.#path}/${plain ? parts.join("/") : parts.join("%2F").replaceAll(".", "%2E")}`;
  }
}
