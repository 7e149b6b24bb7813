import { Check, ChevronRight, Dot } from "lucide-react";
import { DropdownMenu as Radix } from "radix-ui";
import type { ComponentProps } from "react";
import { look, styled } from "./styled";
import { cn } from "./utils";

type Inset = { inset?: boolean };

const panel = `${look.floating} p-1 min-w-36`;

export const DropdownMenu = Radix.Root;
export const DropdownMenuTrigger = Radix.Trigger;
export const DropdownMenuPortal = Radix.Portal;
export const DropdownMenuGroup = Radix.Group;
export const DropdownMenuRadioGroup = Radix.RadioGroup;
export const DropdownMenuSub = Radix.Sub;
export const DropdownMenuSubContent = styled("DropdownMenuSubContent", Radix.SubContent, panel);
export const DropdownMenuSeparator = styled("DropdownMenuSeparator", Radix.Separator, look.rule);
export const DropdownMenuShortcut = styled("DropdownMenuShortcut", "span", `${look.note} ml-auto`);
export const DropdownMenuLabel = styled("DropdownMenuLabel", Radix.Label, ({ inset }: Inset) => cn("px-2 py-1 text-sm font-semibold", inset && "pl-7"), ["inset"]);
export const DropdownMenuItem = styled(
  "DropdownMenuItem",
  Radix.Item,
  ({ inset, variant }: Inset & { variant?: "default" | "destructive" }) => cn(look.option, inset && "pl-7", variant === "destructive" && "text-destructive"),
  ["inset", "variant"],
);

export function DropdownMenuContent({ className, ...props }: ComponentProps<typeof Radix.Content>) {
  return (
    <Radix.Portal>
      <Radix.Content sideOffset={6} {...props} className={cn(panel, className)} />
    </Radix.Portal>
  );
}

export function DropdownMenuSubTrigger({ inset, className, children, ...props }: ComponentProps<typeof Radix.SubTrigger> & Inset) {
  return (
    <Radix.SubTrigger {...props} className={cn(look.option, inset && "pl-7", className)}>
      {children}
      <ChevronRight size={14} className="ml-auto" />
    </Radix.SubTrigger>
  );
}

export function DropdownMenuCheckboxItem({ className, children, ...props }: ComponentProps<typeof Radix.CheckboxItem>) {
  return (
    <Radix.CheckboxItem {...props} className={cn(look.option, className)}>
      {children}
      <Radix.ItemIndicator className="ml-auto">
        <Check size={14} />
      </Radix.ItemIndicator>
    </Radix.CheckboxItem>
  );
}

export function DropdownMenuRadioItem({ className, children, ...props }: ComponentProps<typeof Radix.RadioItem>) {
  return (
    <Radix.RadioItem {...props} className={cn(look.option, className)}>
      {children}
      <Radix.ItemIndicator className="ml-auto">
        <Dot size={14} strokeWidth={8} />
      </Radix.ItemIndicator>
    </Radix.RadioItem>
  );
}
