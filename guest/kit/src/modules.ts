// What an artifact can import.
import * as zodResolver from "@hookform/resolvers/zod";
import * as query from "@tanstack/react-query";
import * as cva from "class-variance-authority";
import * as clsx from "clsx";
import * as motion from "framer-motion";
import * as lucide from "lucide-react";
import * as radix from "radix-ui";
import * as react from "react";
import * as dayPicker from "react-day-picker";
import * as reactDOM from "react-dom";
import * as client from "react-dom/client";
import * as hookForm from "react-hook-form";
import * as jsxRuntime from "react/jsx-runtime";
import * as router from "react-router-dom";
import * as recharts from "recharts";
import * as tailwindMerge from "tailwind-merge";
import * as zod from "zod";
import manifest from "../package.json";
import { brandIcons } from "./brands";
import { LoadError, suggest } from "./fault";
import * as nextImage from "./next/image";
import * as nextLink from "./next/link";
import { uiModules } from "./ui/index";
import { cn } from "./ui/utils";

export type Module = Record<string, unknown>;

export const uiPrefix = "@/components/ui/";

/** Modules by specifier. */
export const modules = new Map<string, Module>();

/** The version of each package behind them. */
export const versions: Record<string, string> = {};

/** Adds modules and their packages' versions, replacing any of the same name. */
export function addModules(added: Record<string, object>, packages: Record<string, string> = {}): void {
  Object.assign(versions, packages);
  // A copy has plain properties in place of a bundle's getters.
  for (const [name, module] of Object.entries(added)) modules.set(name, Object.assign(Object.create(null), module));
}

/** Modules that are evaluated when they are first imported. */
export const lazyModules = new Map<string, () => object>();

function addLazyModules(added: Record<string, () => object>): void {
  for (const [name, load] of Object.entries(added)) lazyModules.set(name, load);
}

// The other bundles add their modules here.
Object.assign(globalThis, { __addModules: addModules, __addLazyModules: addLazyModules });

const kebab = (name: string) => name.replace(/^unstable_/, "").replace(/\B[A-Z]/g, "-$&").toLowerCase();

addModules({
  react,
  "react/jsx-runtime": jsxRuntime,
  "react-dom": reactDOM,
  "react-dom/client": client,
  "@tanstack/react-query": query,
  "lucide-react": { ...brandIcons, ...lucide },
  recharts,
  "framer-motion": motion,
  "motion/react": motion,
  "react-router-dom": router,
  "react-router": router,
  "react-hook-form": hookForm,
  "@hookform/resolvers/zod": zodResolver,
  "react-day-picker": dayPicker,
  zod,
  clsx,
  "class-variance-authority": cva,
  "tailwind-merge": tailwindMerge,
  "next/link": nextLink,
  "next/image": nextImage,
  "radix-ui": radix,
  ...Object.fromEntries(Object.entries(radix).map(([name, module]) => ["@radix-ui/react-" + kebab(name), module])),
  "@/lib/utils": { cn },
  ...Object.fromEntries(Object.entries(uiModules).map(([name, module]) => [uiPrefix + name, module])),
}, Object.fromEntries(Object.entries(manifest.dependencies).filter(([name]) => !/^(@mdn|@tailwindcss|lucide-brands|react-is)/.test(name))));

/** Components that shadcn/ui has and the kit does not. Importing one is no mistake. */
const otherUI = `aspect-ratio breadcrumb button-group carousel combobox command context-menu data-table date-picker direction drawer
  empty field hover-card input-group input-otp item kbd menubar native-select navigation-menu pagination resizable sidebar
  sonner spinner toast toaster typography use-mobile use-toast`.split(/\s+/);

const assets = /\.(css|scss|sass|less)(\?.*)?$/;

/** The name that a specifier has in the table: no extension, and one spelling of the app's own folders. */
export function canonical(specifier: string): string {
  if (modules.has(specifier) || lazyModules.has(specifier)) return specifier;
  return specifier
    .replace(/(\/index)?\.[mc]?[jt]sx?$/, "")
    .replace(/^(?:[@~]\/|\/|(?:\.\.?\/)+)?(?:src\/)?(components\/ui(?:\/|$)|lib\/utils$)/, "@/$1")
    .replace(/^lodash-es\b/, "lodash")
    .replace(/^d3-(array|axis|brush|color|drag|ease|force|format|geo|hierarchy|interpolate|scale|scale-chromatic|selection|shape|time|time-format|transition|zoom)$/, "d3");
}

/** Finds a module, or throws a LoadError that says whose fault its absence is. */
export function resolveModule(specifier: string, line?: number): Module {
  const name = canonical(specifier);
  const load = modules.has(name) ? undefined : lazyModules.get(name);
  if (load) modules.set(name, load() as Module);
  const found = modules.get(name);
  if (found) return found;
  // Style sheets change nothing that we check. A CSS module's classes are their own names.
  if (assets.test(name)) return { default: new Proxy({}, { get: (_, key) => (typeof key === "string" ? key : undefined) }) };

  const [, library, member] = /^(lodash|date-fns)\/(\w+)$/.exec(name) ?? [];
  const single = modules.get(library)?.[member];
  if (typeof single === "function") return { default: single, [member]: single };

  const ui = [...modules.keys()].filter((key) => key.startsWith(uiPrefix));
  if (name + "/" === uiPrefix) return Object.assign({}, ...ui.map((key) => modules.get(key)));
  if (name.startsWith(uiPrefix) && !otherUI.includes(name.slice(uiPrefix.length))) {
    const hint = suggest(name.slice(uiPrefix.length), ui.map((key) => key.slice(uiPrefix.length))).replace('"', '"' + uiPrefix);
    throw new LoadError("artifact", `The module "${specifier}" does not exist.${hint}`, line);
  }
  const what = /^(\.|\/|[@~]\/)/.test(name) ? "module" : "package";
  throw new LoadError("kit", `The ${what} "${specifier}" is not in the render kit.`, line);
}

/** The versions of React and of the packages that some specifiers come from. */
export function versionsOf(specifiers: string[]): Record<string, string> {
  const packages = ["react", ...specifiers].map((specifier) =>
    canonical(specifier).replace(/^@(radix-ui|\/components)\/.*/, "radix-ui").replace(/^((?:@[^/]+\/)?[^/]+).*/, "$1"));
  return Object.fromEntries(packages.filter((name) => Object.hasOwn(versions, name)).map((name) => [name, versions[name]]));
}

/** Whether an icon is one that the kit keeps though Lucide has dropped it. */
export function isDroppedIcon(name: string): boolean {
  return Object.hasOwn(brandIcons, name) && modules.get("lucide-react")?.[name] === brandIcons[name];
}
