import { Check } from "lucide-react";
import { Checkbox as Radix } from "radix-ui";
import type { ComponentProps } from "react";
import { look } from "./styled";
import { cn } from "./utils";

export function Checkbox({ className, ...props }: ComponentProps<typeof Radix.Root>) {
  return (
    <Radix.Root {...props} className={cn(look.control, "flex-none w-4 h-4 text-primary-foreground border border-primary rounded aria-checked:bg-primary", className)}>
      <Radix.Indicator>
        <Check size={14} />
      </Radix.Indicator>
    </Radix.Root>
  );
}
