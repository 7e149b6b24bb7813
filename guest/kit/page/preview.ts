// Styles the document that the supervisor's markup.Preview gave, for a frame of any width.
import { coloured, recolour as withTheme } from "./colours";
import base from "./preview.css";
import { drawStills } from "./stills";
import { newCompiler } from "./tailwind";

// Sonner's own sheet never reaches a preview.
const toasts = `[data-sonner-toaster] { position: fixed; z-index: 50; right: 1rem; bottom: 1rem; display: grid; gap: 0.5rem; width: 20rem }
[data-sonner-toast] { display: flex; gap: 0.5rem; padding: 1rem; font-size: 0.875rem; border-width: 1px; border-radius: 0.5rem; background: white }`;

/** Scales a chart or a drawing, which was laid out for the check's screen, down to its frame. */
function fit(body: HTMLElement): void {
  for (const svg of body.querySelectorAll<SVGElement>("svg:not(svg svg)")) {
    const [width, height] = ["width", "height"].map((side) => Number(svg.getAttribute(side)?.replace(/px$/, "")));
    if (!(width > 200 && height > 0)) continue;
    if (!svg.hasAttribute("viewBox")) svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    svg.dataset.fit = "";
  }
  for (const chart of body.querySelectorAll<HTMLElement>(".recharts-wrapper")) {
    const [width, height] = [parseFloat(chart.style.width), parseFloat(chart.style.height)];
    if (!(width > 0 && height > 0)) continue;
    const { parentElement: parent } = chart;
    // ResponsiveContainer hangs its chart from a box of no size.
    if (parent && (parent.style.width === "0px" || parent.style.height === "0px")) {
      Object.assign(parent.style, { width: "100%", height: "100%" });
      Object.assign(chart.style, { width: "100%" });
    } else {
      Object.assign(chart.style, { width: "100%", maxWidth: `${width}px`, height: "auto", aspectRatio: `${width} / ${height}` });
    }
    for (const { style } of chart.querySelectorAll<HTMLElement>(".recharts-legend-wrapper")) {
      // One that spans the chart goes on spanning it.
      style[parseFloat(style.width) > width / 2 ? "width" : "maxWidth"] = "calc(100% - 10px)";
    }
  }
}

/** Lets a rule for a canvas or an image style the gap that stands for it. The checked sheet has no brace or semicolon in a string. */
function withGaps(css: string): string {
  return css.replace(/[^{};]*[{};]/g, (part) =>
    part.endsWith("{") && !/["@]/.test(part) ? part.replace(/(?<![^\s,>+~(])(canvas|img|video|audio|iframe|input)(?![\w-])/g, ":is($1,:where([data-gap=$1],[data-drawn=$1]))") : part,
  );
}

export async function preview(markup: string): Promise<{ html: string; leftOut: string[] }> {
  const page = new DOMParser().parseFromString(markup, "text/html");
  const { documentElement: root, body } = page;
  // A preview is a picture, and a browser may connect to a link's host before any click.
  for (const link of body.querySelectorAll("a")) link.removeAttribute("href");
  fit(body);
  const undrawn = await drawStills(page);

  let css = base;
  const sheets = [...page.querySelectorAll("style")];
  const own = sheets.map((sheet) => sheet.textContent).join("") + [...page.querySelectorAll("[style]")].map((element) => element.getAttribute("style")).join(";");
  const recolour = (css: string) => withTheme(css, (name) => own.includes(`${name}:`));
  for (const sheet of sheets) sheet.textContent = withGaps(recolour(sheet.textContent));
  for (const name of coloured) {
    for (const element of page.querySelectorAll(`[${name}*="var("]`)) element.setAttribute(name, recolour(element.getAttribute(name) ?? ""));
  }
  if (root.hasAttribute("data-tailwind")) {
    const names = [...page.querySelectorAll("[class]")].flatMap((element) => element.getAttribute("class")?.split(" ") ?? []);
    css += recolour((await newCompiler())(names)) + toasts;
  }
  page.head.prepend(Object.assign(page.createElement("style"), { textContent: css.replaceAll("</", "<\\/") }));
  const leftOut = [...page.querySelectorAll<HTMLMetaElement>("meta[name=left-out]")].map((meta) => meta.content);
  return { html: `<!doctype html>${root.outerHTML}`, leftOut: [...leftOut, ...undrawn] };
}
