// Short cuts into the page's DOM, for what React does to it most.

const symbolOf = (holder: object, name: string) => Object.getOwnPropertySymbols(holder).find((symbol) => symbol.description === name);

/**
 * React adds some 140 listeners to a portal's container, and a chart has a dozen containers, which few events reach.
 * So `listen` waits until something looks at the container's listeners.
 */
export function tunedListenLater(container: object, listen: (container: object) => void): void {
  // React has listened to the document since it made a root.
  const listeners = (listenersKey ??= symbolOf(document, "listeners"));
  if (!listeners || listeners in container) return listen(container);
  Object.defineProperty(container, listeners, {
    configurable: true,
    get() {
      Reflect.deleteProperty(container, listeners);
      listen(container);
      return Reflect.get(container, listeners);
    },
  });
}

let listenersKey: symbol | undefined;
