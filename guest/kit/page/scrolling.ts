// Does a component's scrolls. The browser's own scrollIntoView would also move the page, and any page that frames it.
import { ROOT, type Scroll } from "../src/live/protocol";
import type { View } from "./view";

/** How far to scroll so that a span, from start to end, is aligned in a port that begins at 0. */
function shift(align: string | undefined, start: number, end: number, port: number): number {
  if (align === "start") return start;
  if (align === "end") return end - port;
  if (align === "center") return (start + end - port) / 2;
  if (start < 0 === end > port) return 0;
  return start < 0 === end - start <= port ? start : end - port;
}

const clamp = (value: number, most: number) => Math.min(Math.max(value, 0), most);

function reveal(element: Element, host: Element, { block, inline }: Scroll, behavior: ScrollBehavior): void {
  let { left, top, right, bottom } = element.getBoundingClientRect();
  const { scrollMarginTop, scrollMarginBottom } = getComputedStyle(element);
  top -= parseFloat(scrollMarginTop);
  bottom += parseFloat(scrollMarginBottom);
  for (let at = element; at !== host && getComputedStyle(at).position !== "fixed"; ) {
    at = at.parentElement ?? host;
    if (/^(visible|clip)$/.test(getComputedStyle(at).overflowY)) continue;
    const port = at.getBoundingClientRect();
    const padding = parseFloat(getComputedStyle(at).scrollPaddingTop) || 0;
    const [x, y] = [port.left + at.clientLeft, port.top + at.clientTop + padding];
    const dx = clamp(at.scrollLeft + shift(inline, left - x, right - x, at.clientWidth), at.scrollWidth - at.clientWidth) - at.scrollLeft;
    const dy = clamp(at.scrollTop + shift(block, top - y, bottom - y, at.clientHeight - padding), at.scrollHeight - at.clientHeight) - at.scrollTop;
    if (dx || dy) at.scrollBy({ left: dx, top: dy, behavior });
    [left, right, top, bottom] = [left - dx, right - dx, top - dy, bottom - dy];
  }
}

/** The host scrolls as the component's window. */
export function scroll(view: View, host: Element, scrolls: Scroll[]): void {
  for (const wanted of scrolls) {
    const { id, left, top, by, smooth, block } = wanted;
    const element = view.element(id);
    const behavior = smooth ? "smooth" : "auto";
    if (!element) continue;
    if (block) reveal(element, host, wanted, behavior);
    else (id === ROOT ? host : element)[by ? "scrollBy" : "scrollTo"]({ left, top, behavior });
  }
}
