import { RadioGroup as Radix } from "radix-ui";
import type { ComponentProps } from "react";
import { look, styled } from "./styled";
import { cn } from "./utils";

export const RadioGroup = styled("RadioGroup", Radix.Root, "grid gap-2.5");

export function RadioGroupItem({ className, ...props }: ComponentProps<typeof Radix.Item>) {
  return (
    <Radix.Item {...props} className={cn(look.control, "flex-none p-0.5 w-4 h-4 border border-primary rounded-full", className)}>
      <Radix.Indicator className="block w-full h-full bg-primary rounded-full" />
    </Radix.Item>
  );
}
