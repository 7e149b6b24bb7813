import { ChevronDown } from "lucide-react";
import { NavigationMenu as Radix } from "radix-ui";
import type { ComponentProps } from "react";
import { buttonVariants } from "./button";
import { look, styled } from "./styled";
import { cn } from "./utils";

export const navigationMenuTriggerStyle = () => buttonVariants({ variant: "ghost" });

export const NavigationMenuList = styled("NavigationMenuList", Radix.List, "flex gap-1 items-center");
export const NavigationMenuItem = Radix.Item;
export const NavigationMenuLink = Radix.Link;
export const NavigationMenuIndicator = Radix.Indicator;
export const NavigationMenuContent = styled("NavigationMenuContent", Radix.Content, "p-2");
export const NavigationMenuViewport = styled("NavigationMenuViewport", Radix.Viewport, `${look.floating} absolute left-0 top-full mt-1`);

export function NavigationMenu({ viewport = true, className, children, ...props }: ComponentProps<typeof Radix.Root> & { viewport?: boolean }) {
  return (
    <Radix.Root {...props} className={cn("relative flex items-center", className)}>
      {children}
      {viewport && <NavigationMenuViewport />}
    </Radix.Root>
  );
}

export function NavigationMenuTrigger({ className, children, ...props }: ComponentProps<typeof Radix.Trigger>) {
  return (
    <Radix.Trigger {...props} className={cn(navigationMenuTriggerStyle(), className)}>
      {children}
      <ChevronDown size={12} />
    </Radix.Trigger>
  );
}
