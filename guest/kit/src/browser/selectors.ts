// linkedom accepts an id or a class that starts with a digit, as `#${row.id}` often does. A browser throws.
import { define } from "./define";

for (const prototype of [Element.prototype, HTMLDocument.prototype]) {
  for (const method of ["querySelector", "querySelectorAll"] as const) {
    const query: (selector: string) => unknown = prototype[method];
    define(prototype, {
      [method](selector: string): unknown {
        // After a bracket or an escape, the digit may be rightly there.
        if (/^[^[(\\]*[#.]\d/.test(selector)) {
          throw new DOMException(`Failed to execute '${method}': '${selector}' is not a valid selector.`, "SyntaxError");
        }
        return query.call(this, selector);
      },
    });
  }
}
