import type * as Query from "@tanstack/react-query";
import type { Tooltip } from "radix-ui";
import { useState, type ReactNode } from "react";
import { modules } from "./modules";

/** What a host puts around every artifact. The providers come from the module table, where a user's kit may have changed them. */
export function Providers({ children }: { children: ReactNode }) {
  const query = modules.get("@tanstack/react-query") as typeof Query | undefined;
  const tooltip = modules.get("@radix-ui/react-tooltip") as typeof Tooltip | undefined;
  const [client] = useState(() => query && new query.QueryClient({ defaultOptions: { queries: { retry: false } } }));
  const inner = tooltip ? <tooltip.Provider>{children}</tooltip.Provider> : children;
  return query && client ? <query.QueryClientProvider client={client}>{inner}</query.QueryClientProvider> : inner;
}
