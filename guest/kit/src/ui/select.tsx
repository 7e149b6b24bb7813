import { Check, ChevronDown } from "lucide-react";
import { Select as Radix } from "radix-ui";
import type { ComponentProps } from "react";
import { look, styled } from "./styled";
import { cn } from "./utils";

export const Select = Radix.Root;
export const SelectGroup = Radix.Group;
export const SelectValue = Radix.Value;
export const SelectLabel = styled("SelectLabel", Radix.Label, `${look.note} px-2 py-1`);
export const SelectSeparator = styled("SelectSeparator", Radix.Separator, look.rule);
export const SelectScrollUpButton = styled("SelectScrollUpButton", Radix.ScrollUpButton, "h-4");
export const SelectScrollDownButton = styled("SelectScrollDownButton", Radix.ScrollDownButton, "h-4");

export function SelectTrigger({ size, className, children, ...props }: ComponentProps<typeof Radix.Trigger> & { size?: "sm" | "default" }) {
  return (
    <Radix.Trigger {...props} className={cn(look.control, look.field, "flex gap-2 justify-between items-center", size === "sm" ? "h-8" : "h-9", className)}>
      {children}
      <ChevronDown size={16} />
    </Radix.Trigger>
  );
}

export function SelectContent({ className, children, ...props }: ComponentProps<typeof Radix.Content>) {
  return (
    <Radix.Portal>
      <Radix.Content position="popper" {...props} className={cn(look.floating, "p-1 min-w-36 max-h-80", className)}>
        <Radix.Viewport>{children}</Radix.Viewport>
      </Radix.Content>
    </Radix.Portal>
  );
}

export function SelectItem({ className, children, ...props }: ComponentProps<typeof Radix.Item>) {
  return (
    <Radix.Item {...props} className={cn(look.option, className)}>
      <Radix.ItemText>{children}</Radix.ItemText>
      <Radix.ItemIndicator className="ml-auto">
        <Check size={14} />
      </Radix.ItemIndicator>
    </Radix.Item>
  );
}
