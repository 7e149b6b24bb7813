import { useSyncExternalStore } from "react";

function subscribe(listener: () => void): () => void {
  addEventListener("resize", listener);
  return () => removeEventListener("resize", listener);
}

export const useIsMobile = () => useSyncExternalStore(subscribe, () => innerWidth < 768);
export const useMobile = useIsMobile;
