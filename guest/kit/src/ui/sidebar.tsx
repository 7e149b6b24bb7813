import { PanelLeft } from "lucide-react";
import { createContext, useContext, useMemo, useState, type ComponentProps } from "react";
import { Button } from "./button";
import { Input } from "./input";
import { Separator } from "./separator";
import { Skeleton } from "./skeleton";
import { look, styled } from "./styled";
import { useIsMobile } from "./use-mobile";
import { cn } from "./utils";

function useSidebarState(defaultOpen: boolean, given?: boolean, onOpenChange?: (open: boolean) => void) {
  const [own, setOwn] = useState(defaultOpen);
  const [openMobile, setOpenMobile] = useState(false);
  const isMobile = useIsMobile();
  const open = given ?? own;
  return useMemo(() => {
    const setOpen = (next: boolean | ((open: boolean) => boolean)) => (onOpenChange ?? setOwn)(typeof next === "function" ? next(open) : next);
    return { state: open ? "expanded" : "collapsed", open, setOpen, openMobile, setOpenMobile, isMobile, toggleSidebar: () => setOpen(!open) };
  }, [open, openMobile, isMobile, onOpenChange]);
}

const Context = createContext<ReturnType<typeof useSidebarState> | null>(null);

export function useSidebar() {
  const sidebar = useContext(Context);
  if (!sidebar) throw new Error("useSidebar must be used within a SidebarProvider.");
  return sidebar;
}

type ProviderProps = ComponentProps<"div"> & { defaultOpen?: boolean; open?: boolean; onOpenChange?(open: boolean): void };

export function SidebarProvider({ defaultOpen = true, open, onOpenChange, className, ...props }: ProviderProps) {
  return (
    <Context value={useSidebarState(defaultOpen, open, onOpenChange)}>
      <div {...props} className={cn("flex w-full min-h-svh", className)} />
    </Context>
  );
}

export function Sidebar({ side = "left", variant, collapsible = "offcanvas", className, ...props }: ComponentProps<"div"> & Record<"side" | "variant" | "collapsible", string | undefined>) {
  const { state, open } = useSidebar();
  const folded = !open && collapsible !== "none";
  return (
    <div
      data-state={state}
      data-variant={variant}
      data-collapsible={folded ? collapsible : ""}
      hidden={folded && collapsible === "offcanvas"}
      {...props}
      className={cn("group flex flex-none flex-col overflow-x-clip bg-muted", side === "left" ? "border-r" : "border-l", folded ? "w-12" : "w-64", className)}
    />
  );
}

export function SidebarTrigger({ onClick, ...props }: ComponentProps<typeof Button>) {
  const { toggleSidebar } = useSidebar();
  return (
    <Button variant="ghost" size="icon-sm" aria-label="Toggle Sidebar" {...props} onClick={(event) => (onClick?.(event), toggleSidebar())}>
      <PanelLeft size={16} />
    </Button>
  );
}

export function SidebarRail({ className, ...props }: ComponentProps<"button">) {
  return <button aria-label="Toggle Sidebar" tabIndex={-1} onClick={useSidebar().toggleSidebar} {...props} className={cn("sr-only", className)} />;
}

type Entry = { isActive?: boolean; variant?: string; size?: string; tooltip?: unknown; showOnHover?: boolean; showIcon?: boolean };

const entry = ({ isActive }: Entry) => cn(look.option, "w-full text-left text-nowrap hover:bg-accent [&>svg]:size-4 [&>svg]:flex-none", isActive && "font-medium bg-accent");
const corner = "absolute right-2 top-1 text-xs";

export const SidebarInset = styled("SidebarInset", "main", "flex flex-1 flex-col min-w-0 bg-background");
export const SidebarInput = styled("SidebarInput", Input, "h-8");
export const SidebarSeparator = styled("SidebarSeparator", Separator, "");
export const SidebarHeader = styled("SidebarHeader", "div", `${look.stack} p-2`);
export const SidebarFooter = styled("SidebarFooter", "div", `${look.stack} p-2`);
export const SidebarContent = styled("SidebarContent", "div", `${look.stack} flex-1 overflow-y-auto`);
export const SidebarGroup = styled("SidebarGroup", "div", "relative p-2");
export const SidebarGroupLabel = styled("SidebarGroupLabel", "div", "flex items-center px-2 h-8 text-xs text-muted-foreground");
export const SidebarGroupAction = styled("SidebarGroupAction", "button", corner);
export const SidebarGroupContent = styled("SidebarGroupContent", "div", "text-sm");
export const SidebarMenu = styled("SidebarMenu", "ul", look.stack);
export const SidebarMenuItem = styled("SidebarMenuItem", "li", "relative");
export const SidebarMenuButton = styled("SidebarMenuButton", "button", entry, ["isActive", "variant", "size", "tooltip"]);
export const SidebarMenuAction = styled<"button", Entry>("SidebarMenuAction", "button", corner, ["showOnHover"]);
export const SidebarMenuBadge = styled("SidebarMenuBadge", "div", corner);
export const SidebarMenuSkeleton = styled<typeof Skeleton, Entry>("SidebarMenuSkeleton", Skeleton, "h-8", ["showIcon"]);
export const SidebarMenuSub = styled("SidebarMenuSub", "ul", `${look.stack} ml-4 pl-2 border-l`);
export const SidebarMenuSubItem = styled("SidebarMenuSubItem", "li", "");
export const SidebarMenuSubButton = styled("SidebarMenuSubButton", "a", entry, ["isActive", "size"]);
