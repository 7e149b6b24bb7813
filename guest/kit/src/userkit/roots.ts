// Keeps an app's entry from mounting the app while its kit is built. Every check would start with that on its page.
import type { Root } from "react-dom/client";

type Mount = (...args: unknown[]) => unknown;

let building = true;

/** A root that was asked for in the build is made once a check renders into it. */
function later(make: () => Root): Root {
  let root: Root | undefined;
  return { render: (node) => void (building || (root ??= make()).render(node)), unmount: () => root?.unmount() };
}

/** Changes the exports of react-dom or react-dom/client. React 18 has the two older functions. */
export function holdRoots(exports: Record<string, Mount | undefined>): void {
  for (const name of ["createRoot", "hydrateRoot", "render", "hydrate"]) {
    const mount = exports[name];
    if (mount) exports[name] = (...args) => (building ? later(() => mount(...args) as Root) : mount(...args));
  }
}

export function releaseRoots(): void {
  building = false;
}
