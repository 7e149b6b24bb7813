import { Tooltip as Radix } from "radix-ui";
import type { ComponentProps } from "react";
import { cn } from "./utils";

export const TooltipProvider = Radix.Provider;
export const Tooltip = Radix.Root;
export const TooltipTrigger = Radix.Trigger;

export function TooltipContent({ className, ...props }: ComponentProps<typeof Radix.Content>) {
  return (
    <Radix.Portal>
      <Radix.Content sideOffset={6} {...props} className={cn("z-40 px-2 py-1 text-xs text-background bg-foreground rounded", className)} />
    </Radix.Portal>
  );
}
