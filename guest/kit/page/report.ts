// The smoke report's script: it filters the verdicts, and fills each preview's frame as it comes into view.
import { preview } from "./preview";

async function fill(frame: HTMLIFrameElement): Promise<void> {
  const { html, leftOut } = await preview(frame.dataset.markup ?? "");
  frame.srcdoc = html;
  if (leftOut.length === 0) return;
  frame.after(Object.assign(document.createElement("p"), { className: "left-out", textContent: `Left out of the preview: ${leftOut.join(" · ")}` }));
}

const watcher = new IntersectionObserver(
  (entries) => {
    for (const { isIntersecting, target } of entries) {
      if (!isIntersecting) continue;
      watcher.unobserve(target);
      void fill(target as HTMLIFrameElement);
    }
  },
  { rootMargin: "100%" },
);
for (const frame of document.querySelectorAll("iframe")) watcher.observe(frame);

const field = document.getElementById("words") as HTMLInputElement;
const verdicts = [...document.querySelectorAll("article")].map((article) => ({
  article,
  text: [...article.querySelectorAll("h2, pre:not(.source)")].map((part) => part.textContent).join("\n").toLowerCase(),
}));

// The style sheet filters by status, which so works without this script.
function filter(): void {
  const words = field.value.toLowerCase().split(/\s+/);
  for (const { article, text } of verdicts) article.hidden = !words.every((word) => text.includes(word));
  (document.getElementById("none") as HTMLElement).hidden = verdicts.some(({ article }) => article.offsetParent !== null);
}
field.hidden = false;
document.addEventListener("input", filter);
