import { Separator as Radix } from "radix-ui";
import type { ComponentProps } from "react";
import { cn } from "./utils";

export function Separator({ className, ...props }: ComponentProps<typeof Radix.Root>) {
  return <Radix.Root decorative {...props} className={cn("flex-none bg-border", props.orientation === "vertical" ? "w-px self-stretch" : "w-full h-px", className)} />;
}
