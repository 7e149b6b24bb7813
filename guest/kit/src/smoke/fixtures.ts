import { backend, type Reply } from "../backend";
import { never } from "../browser/define";

/** Real answers, by tool path and by URL, which may follow a method. */
export interface Fixtures {
  tools?: Record<string, unknown>;
  fetch?: Record<string, Reply>;
}

/** An answer takes a little time, so that the loading state renders first. */
const later = <T>(value: T) => new Promise<T>((resolve) => setTimeout(resolve, 50, structuredClone(value)));

export function answerFrom({ tools = {}, fetch = {} }: Fixtures): void {
  backend.tool = (path) => (Object.hasOwn(tools, path) ? later(tools[path]) : never());
  backend.fetch = ({ method, url }) => {
    const key = [url, url.split("?")[0]].flatMap((u) => [`${method} ${u}`, u]).find((k) => Object.hasOwn(fetch, k));
    return key ? later(fetch[key]) : never();
  };
}
