// Quicker equals of the library code that charts spend their time in. edits.json puts them in place as the kit is bundled.
// esbuild injects only the names that are listed here, and so no `export *`.
// The pinned globals come first, since the files below use them.
export { Attr, Comment, Element, Event, EventTarget, File, Map, Node, Proxy, Request, Response, Set, Symbol, Text, URL } from "../browser/pinned";
export { tunedOmit, tunedSpread } from "./babel";
export { tunedByText, tunedMemoize } from "./memoize";
export { tunedListenLater } from "./portals";
export { tunedAttributes, tunedElement, tunedHasNewProp, tunedHidden, tunedReact } from "./react";
export { tunedDigitCount, tunedPicker } from "./recharts";
export { tunedQuiet, tunedQuietly, tunedReducer, tunedSelection, tunedSelector } from "./store";
