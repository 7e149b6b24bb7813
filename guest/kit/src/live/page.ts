// Opens an HTML page live, and follows links within any artifact.
import { clock } from "../browser/clock";
import { follow, topModal } from "../browser/focus";
import { finishLoading, openPage } from "../html/open";

export const mounted = { page: false };

function* open(text: string): Generator<void, void> {
  yield* openPage(text);
  yield* finishLoading();
}

function closeOnSubmit({ target, submitter, defaultPrevented }: SubmitEvent): void {
  const form = target as HTMLFormElement;
  if (!defaultPrevented && form.getAttribute("method") === "dialog") form.closest("dialog")?.close(submitter?.getAttribute("value") ?? undefined);
}

/** Each step is a task, after which the worker runs the script that it queued. */
export function mountPage(text: string): void {
  mounted.page = true;
  addEventListener("submit", closeOnSubmit);
  const steps = open(text);
  const step = (): void => void (steps.next().done || clock.post(step));
  clock.post(step);
}

/** Escape closes the modal dialog in front, unless a listener objects. */
export function closeOnEscape(key: string): void {
  const dialog = key === "Escape" ? topModal() : undefined;
  if (dialog?.dispatchEvent(new Event("cancel", { cancelable: true }))) dialog.close();
}

function decoded(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    return fragment;
  }
}

/** Does what a click that nothing prevented does to a `#fragment` or `javascript:` link around its target. */
export function followLocal(target: Element): void {
  const link = target.closest("a[href]");
  if (!link) return;
  follow(link);
  const href = link.getAttribute("href") ?? "";
  if (!href.startsWith("#")) return;
  const name = decoded(href.slice(1));
  const found = document.getElementById(name) ?? [...document.querySelectorAll("a[name]")].find((a) => a.getAttribute("name") === name);
  if (found) found.scrollIntoView();
  else if (/^(top)?$/i.test(name)) scrollTo(0, 0);
}

/** What a page's own scripts, Alpine and Vue act on in the worker. The browser has no use for it, so nothing is lost. */
const scripted = /^(on|x-|v-|[@:])/;

/** Gives the attributes of a page's element that are for the browser. */
export function forBrowser(attrs: string[]): string[] {
  const kept: string[] = [];
  for (let i = 0; i < attrs.length; i += 2) {
    if (scripted.test(attrs[i]) || (attrs[i] === "method" && attrs[i + 1] === "dialog")) continue;
    kept.push(attrs[i], attrs[i] === "href" && attrs[i + 1].startsWith("javascript:") ? "#" : attrs[i + 1]);
  }
  return kept;
}
