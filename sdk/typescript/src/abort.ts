/** Settles as `work` does, or rejects with the signal's reason if that comes first. The work goes on. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    work.then(resolve, reject).finally(onAbort(signal, () => reject(signal.reason)));
  });
}

/** Calls `listener` when the signal is aborted, or now if it has been. Returns what stops that. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (!signal) return () => {};
  if (signal.aborted) {
    listener();
    return () => {};
  }
  // Node warns of a leak at eleven listeners, and many runs may share one signal.
  let own = listeners.get(signal);
  if (!own) {
    const all = (own = new Set());
    listeners.set(signal, all);
    signal.addEventListener("abort", () => all.forEach((each) => each()), { once: true });
  }
  own.add(listener);
  return () => void own.delete(listener);
}

const listeners = new WeakMap<AbortSignal, Set<() => void>>();

export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  let timer: NodeJS.Timeout;
  return unlessAborted(new Promise<void>((resolve) => (timer = setTimeout(resolve, ms))), signal).finally(() => clearTimeout(timer));
}
