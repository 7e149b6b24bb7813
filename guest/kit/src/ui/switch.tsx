import { Switch as Radix } from "radix-ui";
import type { ComponentProps } from "react";
import { look } from "./styled";
import { cn } from "./utils";

export function Switch({ className, ...props }: ComponentProps<typeof Radix.Root>) {
  return (
    <Radix.Root {...props} className={cn(look.control, "inline-flex flex-none p-0.5 w-9 bg-input rounded-full aria-checked:bg-primary aria-checked:justify-end", className)}>
      <Radix.Thumb className="w-4 h-4 bg-background rounded-full" />
    </Radix.Root>
  );
}
