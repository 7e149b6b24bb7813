// What a bundler puts in place of process.env and import.meta. The compiler writes those as members of __bundler.
import { lack } from "../browser/page";

/** Packages read this as process.env. */
export const variables: Record<string, string> = { NODE_ENV: "development" };

const viteVariables: Record<string, unknown> = { MODE: "development", DEV: true, PROD: false, SSR: false, BASE_URL: "/" };

/** The variables that were read and are not set. An app keeps its own in .env files, which are never read. */
export const unset = new Set<string>();

const watched = (all: object) =>
  new Proxy(all, {
    get(_, name) {
      if (typeof name === "string" && !(name in all) && /^[A-Z]/.test(name)) unset.add(name);
      return Reflect.get(all, name);
    },
  });

export function setVariables(given: Record<string, string>): void {
  Object.assign(variables, given);
  Object.assign(viteVariables, given);
}

Object.defineProperty(globalThis, "__bundler", {
  value: {
    env: watched(variables),
    meta: {
      env: watched(viteVariables),
      get url() {
        return new URL("/src/module.js", location.href).href;
      },
      glob: () => lack("import.meta.glob"),
    },
  },
});

/** Gives back the words that the compiler replaced, in a message of the engine's. */
export const asWritten = (message: string) =>
  message.replace(/, and __bundler\.[\w.]+ is a Proxy/, "").replace(/__bundler\.env/g, "process.env").replace(/__bundler\.meta/g, "import.meta").replace(/\bimport_\w+\./g, "").replace(/\bReact\d+\./g, "React.");
