import { Slider as Radix } from "radix-ui";
import type { ComponentProps } from "react";
import { look } from "./styled";
import { cn } from "./utils";

export function Slider({ className, ...props }: ComponentProps<typeof Radix.Root>) {
  const values = props.value ?? props.defaultValue;
  return (
    <Radix.Root {...props} className={cn("relative flex items-center w-full h-5", className)}>
      <Radix.Track className="relative flex-1 h-1.5 bg-muted rounded">
        <Radix.Range className="absolute inset-y-0 bg-primary rounded" />
      </Radix.Track>
      {Array.from({ length: Array.isArray(values) ? values.length : 1 }, (_, i) => (
        <Radix.Thumb key={i} className={`${look.control} block w-4 h-4 bg-background border-2 border-primary rounded-full`} />
      ))}
    </Radix.Root>
  );
}
