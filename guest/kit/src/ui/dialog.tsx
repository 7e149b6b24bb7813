import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import type { ComponentProps } from "react";
import { look, styled } from "./styled";
import { cn } from "./utils";

export const Dialog = Radix.Root;
export const DialogTrigger = Radix.Trigger;
export const DialogPortal = Radix.Portal;
export const DialogClose = Radix.Close;
export const DialogOverlay = styled("DialogOverlay", Radix.Overlay, look.backdrop);
export const DialogHeader = styled("DialogHeader", "div", look.stack);
export const DialogFooter = styled("DialogFooter", "div", look.actions);
export const DialogTitle = styled("DialogTitle", Radix.Title, look.heading);
export const DialogDescription = styled("DialogDescription", Radix.Description, look.note);

export function DialogContent({ showCloseButton = true, className, children, ...props }: ComponentProps<typeof Radix.Content> & { showCloseButton?: boolean }) {
  return (
    <Radix.Portal>
      <DialogOverlay />
      <Radix.Content {...props} className={cn(look.modal, className)}>
        {children}
        {showCloseButton && (
          <Radix.Close aria-label="Close" className={`${look.control} absolute right-3 top-3`}>
            <X size={16} />
          </Radix.Close>
        )}
      </Radix.Content>
    </Radix.Portal>
  );
}
