import { Progress as Radix } from "radix-ui";
import type { ComponentProps } from "react";
import { cn } from "./utils";

// Radix is not given the value: it complains of one out of range, which artifacts are used to getting away with.
export function Progress({ value, className, ...props }: ComponentProps<typeof Radix.Root>) {
  return (
    <Radix.Root {...props} className={cn("w-full h-2 bg-muted rounded-full overflow-clip", className)}>
      <Radix.Indicator className="h-full bg-primary" style={{ width: `${value || 0}%` }} />
    </Radix.Root>
  );
}
