// Which of the artifact's lines an element comes from.
import { lineOfNode } from "../fiber";
import { lineOfTag } from "../html/source";

/** The line of the nearest tag of the artifact's that made an element, or that holds it. */
export function lineOfElement(element: Element | null): number | undefined {
  for (; element; element = element.parentElement) {
    const line = lineOfNode(element) ?? lineOfTag(element);
    if (line) return line;
  }
}
