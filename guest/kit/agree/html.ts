// Watches an HTML page in a real browser, for bench/agree. It runs before the page's own scripts.
let verdict = { status: "ok", message: "" };
const wait = setTimeout;

function report(status: string, message: unknown): void {
  if (verdict.status === "ok") verdict = { status, message: String(message) };
}

addEventListener("error", (event) => {
  if (event.target instanceof HTMLScriptElement) report("inconclusive", `${event.target.src || "A module"} did not load`);
  // An event with no error is the browser's own notice, such as that of a busy ResizeObserver.
  else if (event.error != null) report("failed", event.error);
}, true);
addEventListener("unhandledrejection", (event) => report("failed", event.reason));
addEventListener("submit", (event) => event.preventDefault());
addEventListener("click", ({ target }) => {
  if (target instanceof HTMLAnchorElement && !/^(#|javascript:)/.test(target.getAttribute("href") ?? "")) target.removeAttribute("href");
}, true);
Object.assign(window, { fetch: () => new Promise(() => {}), alert() {}, confirm: () => true, prompt: () => null, print() {} });
localStorage.clear();

const pause = (ms: number) => new Promise((resolve) => wait(resolve, verdict.status === "ok" ? ms : 0));

function isReachable(element: HTMLElement): boolean {
  element.scrollIntoView({ block: "center", behavior: "instant" });
  const { x, y, width, height } = element.getClientRects()[0] ?? new DOMRect();
  return width > 0 && element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}

async function use(): Promise<void> {
  const used = new Set<Element>();
  for (let step = 0; step < 20 && verdict.status === "ok"; step++) {
    const next = [...document.querySelectorAll<HTMLElement>("button,a[href],[onclick]")].find((element) => !used.has(element) && isReachable(element));
    if (!next) return;
    used.add(next);
    next.click();
    await pause(150);
  }
}

async function judge(waitMs: number, click: boolean): Promise<typeof verdict> {
  if (click) await pause(300).then(use);
  await pause(waitMs);
  return verdict;
}

Object.assign(window, { __judge: judge });

export {};
