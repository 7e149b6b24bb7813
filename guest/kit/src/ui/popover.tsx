import { Popover as Radix } from "radix-ui";
import type { ComponentProps } from "react";
import { look } from "./styled";
import { cn } from "./utils";

export const Popover = Radix.Root;
export const PopoverTrigger = Radix.Trigger;
export const PopoverAnchor = Radix.Anchor;

export function PopoverContent({ className, ...props }: ComponentProps<typeof Radix.Content>) {
  return (
    <Radix.Portal>
      <Radix.Content sideOffset={6} {...props} className={cn(look.floating, "p-4 w-72", className)} />
    </Radix.Portal>
  );
}
