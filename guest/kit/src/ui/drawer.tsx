import type { ComponentProps } from "react";
import { Drawer as Vaul } from "vaul";
import { look, styled } from "./styled";
import { cn } from "./utils";

export const Drawer = Vaul.Root;
export const DrawerTrigger = Vaul.Trigger;
export const DrawerPortal = Vaul.Portal;
export const DrawerClose = Vaul.Close;
export const DrawerOverlay = styled("DrawerOverlay", Vaul.Overlay, look.backdrop);
export const DrawerHeader = styled("DrawerHeader", "div", `${look.stack} p-4`);
export const DrawerFooter = styled("DrawerFooter", "div", "flex flex-col gap-2 p-4");
export const DrawerTitle = styled("DrawerTitle", Vaul.Title, look.heading);
export const DrawerDescription = styled("DrawerDescription", Vaul.Description, look.note);

export function DrawerContent({ className, ...props }: ComponentProps<typeof Vaul.Content>) {
  return (
    <Vaul.Portal>
      <DrawerOverlay />
      <Vaul.Content {...props} className={cn("fixed z-40 inset-x-0 bottom-0 flex flex-col border rounded-t-xl bg-background", className)} />
    </Vaul.Portal>
  );
}
