// The three kinds of menu have the same parts, each under its own prefix.
import { Check, ChevronRight, Dot } from "lucide-react";
import { ContextMenu, DropdownMenu, Menubar } from "radix-ui";
import type { ElementType, ReactNode } from "react";
import { look, portalled, preset, styled } from "./styled";
import { cn } from "./utils";

type Item = { inset?: boolean; variant?: "default" | "destructive" };

const panel = `${look.floating} p-1 min-w-36`;
const item = ({ inset, variant }: Item) => cn(look.option, inset && "pl-7", variant === "destructive" && "text-destructive");

/** An item with a mark after its children. */
function marked(name: string, base: ElementType, mark: ReactNode) {
  const Base = styled(name, base, item, ["inset"]);
  return function Marked({ children, ...props }: { children?: ReactNode }) {
    return (
      <Base {...props}>
        {children}
        {mark}
      </Base>
    );
  };
}

function menu(prefix: string, radix: object, content: object, own: object = {}): object {
  const Radix = radix as typeof DropdownMenu;
  const indicator = (icon: ReactNode) => <Radix.ItemIndicator className="ml-auto">{icon}</Radix.ItemIndicator>;
  const { Root, Trigger, Portal, Group, RadioGroup, Sub } = Radix;
  const parts = {
    ...{ "": Root, Trigger, Portal, Group, RadioGroup, Sub },
    Content: portalled(Portal, preset(prefix + "Content", Radix.Content, { ...content, className: panel })),
    SubContent: styled(prefix + "SubContent", Radix.SubContent, panel),
    Separator: styled(prefix + "Separator", Radix.Separator, look.rule),
    Shortcut: styled(prefix + "Shortcut", "span", `${look.note} ml-auto`),
    Label: styled(prefix + "Label", Radix.Label, ({ inset }: Item) => cn("px-2 py-1 text-sm font-semibold", inset && "pl-7"), ["inset"]),
    Item: styled(prefix + "Item", Radix.Item, item, ["inset", "variant"]),
    SubTrigger: marked(prefix + "SubTrigger", Radix.SubTrigger, <ChevronRight size={14} className="ml-auto" />),
    CheckboxItem: marked(prefix + "CheckboxItem", Radix.CheckboxItem, indicator(<Check size={14} />)),
    RadioItem: marked(prefix + "RadioItem", Radix.RadioItem, indicator(<Dot size={14} strokeWidth={8} />)),
    ...own,
  };
  return Object.fromEntries(Object.entries(parts).map(([name, part]) => [prefix + name, part]));
}

export const dropdownMenu = menu("DropdownMenu", DropdownMenu, { sideOffset: 6 });
export const contextMenu = menu("ContextMenu", ContextMenu, {});
export const menubar = menu("Menubar", Menubar, { sideOffset: 6, align: "start" }, {
  "": styled("Menubar", Menubar.Root, "flex gap-1 p-1 border rounded-md bg-background"),
  Menu: Menubar.Menu,
  Trigger: styled("MenubarTrigger", Menubar.Trigger, `${look.option} font-medium aria-expanded:bg-accent`),
});
