// What an app's bundler makes of a file that is not code.
import { createElement } from "react";
import { ask, traits } from "./require";

export const isCode = (file: string) => /\.([cm]?[jt]sx?|json)$/.test(file);

/** No style sheet is applied, so each class is its own name. */
const classes = new Proxy({}, { has: (_, name) => name !== "then", get: (_, name) => (typeof name === "string" && name !== "then" ? name : undefined) });

const Drawing = (props: object) => createElement("svg", props);

export function assetExports(file: string): object {
  const [path, query] = file.split("?");
  const url = "/" + path.replace(/^(public\/|\.?\/)/, "");
  const module = (value: unknown, more?: object) => ({ __esModule: true, default: value, ...more });
  if (query === "raw") return module(ask("ownText", path));
  if (query === "react") return module(Drawing);
  if (/\.(css|scss|sass|less|styl|pcss|postcss)$/i.test(path)) {
    return query ? module(query === "url" ? url : "") : Object.setPrototypeOf(module(classes), classes);
  }
  const svg = /\.svg$/i.test(path) && { ReactComponent: Drawing };
  if (svg && traits.svgr && !query) return module(Drawing, svg);
  const sized = traits.next && /\.(svg|png|jpe?g|gif|webp|avif|ico|bmp)$/i.test(path);
  return module(sized ? { src: url, width: 100, height: 100, blurDataURL: url } : url, svg || {});
}
