import { ScrollArea as Radix } from "radix-ui";
import type { ComponentProps } from "react";
import { cn } from "./utils";

export function ScrollBar({ className, ...props }: ComponentProps<typeof Radix.Scrollbar>) {
  return (
    <Radix.Scrollbar {...props} className={cn("flex", props.orientation === "horizontal" ? "flex-col h-2" : "w-2", className)}>
      <Radix.Thumb className="grow bg-border rounded" />
    </Radix.Scrollbar>
  );
}

export function ScrollArea({ className, children, ...props }: ComponentProps<typeof Radix.Root>) {
  return (
    <Radix.Root {...props} className={cn("overflow-clip", className)}>
      <Radix.Viewport className="w-full h-full">{children}</Radix.Viewport>
      <ScrollBar />
    </Radix.Root>
  );
}
