// The names that an artifact may use without importing them.
import { modules, uiPrefix } from "./modules";
import { tools } from "./tools";

export interface Scoped {
  value: unknown;
  /** The module that an import would take it from. It is absent if hosts give the name to every artifact. */
  from?: string;
}

const isHook = (name: string) => /^use[A-Z]/.test(name);
const isComponent = (name: string) => /^[A-Z][a-z]|^[XYZ]($|[A-Z][a-z])/.test(name);

/** The modules in scope, and which of their exports. The first to have a name wins. */
function sources(): [string, (name: string) => boolean][] {
  const ui = [...modules.keys()].filter((name) => name.startsWith(uiPrefix));
  return [
    ["react", (name) => name !== "Activity" && /^(use|create|memo$|forwardRef$|lazy$|startTransition$|cloneElement$|isValidElement$|[A-Z])/.test(name)],
    ["@tanstack/react-query", (name) => isHook(name) || /^(keepPreviousData|skipToken|queryOptions|QueryClient(Provider)?)$/.test(name)],
    ["@/lib/utils", () => true],
    ...ui.map((name): [string, () => boolean] => [name, () => true]),
    ["recharts", isComponent],
    ["framer-motion", (name) => name === "motion" || name === "AnimatePresence"],
    ["lucide-react", (name) => /^[A-Z]/.test(name)],
  ];
}

let table: Map<string, Scoped> | undefined;

/** Every name in scope. It is built on first use, once all modules have been added. */
export function scope(): Map<string, Scoped> {
  if (table) return table;
  const react = modules.get("react");
  table = new Map<string, Scoped>([
    ["React", { value: react?.default ?? react }],
    ["tools", { value: tools }],
    ["Recharts", { value: modules.get("recharts"), from: "recharts" }],
    ["RechartsTooltip", { value: modules.get("recharts")?.Tooltip, from: "recharts" }],
  ]);
  for (const [from, wanted] of sources()) {
    for (const [name, value] of Object.entries(modules.get(from) ?? {})) {
      if (name !== "default" && wanted(name) && !table.has(name)) table.set(name, { value, from });
    }
  }
  return table;
}

/** Makes the next call of `scope` see modules that were added since the last. */
export function resetScope(): void {
  table = undefined;
}
