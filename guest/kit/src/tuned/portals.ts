// React's listeners on a portal's container.

/** Where browser/events.ts keeps a target's listeners. */
let listenersKey: symbol | undefined;

/**
 * React adds some 140 listeners to a portal's container, and a chart has a dozen containers, which few events reach.
 * So `listen` waits until something looks at the container's listeners.
 */
export function tunedListenLater(container: object, listen: (container: object) => void): void {
  // React has listened to the document since it made a root.
  const listeners = (listenersKey ??= Object.getOwnPropertySymbols(document).find((symbol) => symbol.description === "listeners"));
  if (!listeners) return listen(container);
  const present = Object.getOwnPropertyDescriptor(container, listeners);
  // A getter is that of an earlier portal into this container.
  if (present) return present.get ? undefined : listen(container);
  Object.defineProperty(container, listeners, {
    configurable: true,
    get() {
      Reflect.deleteProperty(container, listeners);
      listen(container);
      return Reflect.get(container, listeners);
    },
  });
}
