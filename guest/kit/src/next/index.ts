import * as dynamic from "./dynamic";
import * as image from "./image";
import * as link from "./link";
import { navigation, pages } from "./navigation";

const font = (fontFamily: string) => () => ({ className: "", variable: "", style: { fontFamily } });
const isFont = (name: string | symbol): name is string => typeof name === "string" && /^[A-Z]/.test(name);

/** What goes into the head, or loads a script, shows nothing. */
const nothing = () => null;
const unseen = { default: nothing };
const analytics = { Analytics: nothing, inject() {}, track() {} };
const speedInsights = { SpeedInsights: nothing, injectSpeedInsights() {} };

/** The modules of Next that a component uses, with no server behind them. */
export const nextModules: Record<string, object> = {
  "next/dynamic": dynamic,
  "next/font/google": new Proxy({}, { has: (_, name) => isFont(name), get: (_, name) => (isFont(name) ? font(name.replaceAll("_", " ")) : undefined) }),
  "next/font/local": { default: font("sans-serif") },
  "next/head": unseen,
  "next/image": image,
  "next/link": link,
  "next/navigation": navigation,
  "next/router": pages,
  "next/script": unseen,
  ...Object.fromEntries(["", "/react", "/next"].flatMap((entry) => [[`@vercel/analytics${entry}`, analytics], [`@vercel/speed-insights${entry}`, speedInsights]])),
};
