import { Dialog as Radix } from "radix-ui";
import type { ComponentProps } from "react";
import { DialogContent } from "./dialog";
import { look, styled } from "./styled";
import { cn } from "./utils";

const edges = {
  top: "mt-0 w-full max-w-none",
  bottom: "mb-0 w-full max-w-none",
  left: "ml-0 h-full max-w-sm",
  right: "mr-0 h-full max-w-sm",
};

export const Sheet = Radix.Root;
export const SheetTrigger = Radix.Trigger;
export const SheetPortal = Radix.Portal;
export const SheetClose = Radix.Close;
export const SheetOverlay = styled("SheetOverlay", Radix.Overlay, look.backdrop);
export const SheetHeader = styled("SheetHeader", "div", look.stack);
export const SheetFooter = styled("SheetFooter", "div", `${look.actions} mt-auto`);
export const SheetTitle = styled("SheetTitle", Radix.Title, look.heading);
export const SheetDescription = styled("SheetDescription", Radix.Description, look.note);

export function SheetContent({ side = "right", className, ...props }: ComponentProps<typeof DialogContent> & { side?: keyof typeof edges }) {
  return <DialogContent {...props} className={cn("rounded-none", edges[side], className)} />;
}
