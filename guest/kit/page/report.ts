// The smoke report's script: it fills each preview's frame as it comes into view.
import { newCompiler } from "./tailwind";

async function fill(frame: HTMLIFrameElement): Promise<void> {
  const { body } = new DOMParser().parseFromString(frame.dataset.markup ?? "", "text/html");
  // A preview is a picture, and a browser may connect to a link's host before any click.
  for (const link of body.querySelectorAll("a")) link.removeAttribute("href");
  const names = [...body.querySelectorAll("[class]")].flatMap((element) => element.getAttribute("class")?.split(" ") ?? []);
  const css = (await newCompiler())(names).replaceAll("</", "<\\/");
  frame.srcdoc = `<!doctype html><style>${css}</style><body>${body.innerHTML}`;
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
