// A page may declare `class Node` or `function Event`, which hides the global from every script, ours included.
// The kit's bundles read these names from here instead: tuned/index.ts hands them to the bundler.
export let { Attr, Comment, Element, Event, EventTarget, File, Map, Node, Proxy, Request, Response, Set, Symbol, Text, URL } = globalThis;

let sealed = false;

/** Reads the names again, until the browser is complete. */
export function pin(last = false): void {
  if (!sealed) ({ Attr, Comment, Element, Event, EventTarget, File, Map, Node, Proxy, Request, Response, Set, Symbol, Text, URL } = globalThis);
  sealed ||= last;
}
