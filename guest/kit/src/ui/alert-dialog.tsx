import { AlertDialog as Radix } from "radix-ui";
import type { ComponentProps } from "react";
import { buttonVariants, type ButtonVariants } from "./button";
import { look, styled } from "./styled";
import { cn } from "./utils";

export const AlertDialog = Radix.Root;
export const AlertDialogTrigger = Radix.Trigger;
export const AlertDialogPortal = Radix.Portal;
export const AlertDialogOverlay = styled("AlertDialogOverlay", Radix.Overlay, look.backdrop);
export const AlertDialogHeader = styled("AlertDialogHeader", "div", look.stack);
export const AlertDialogFooter = styled("AlertDialogFooter", "div", look.actions);
export const AlertDialogTitle = styled("AlertDialogTitle", Radix.Title, look.heading);
export const AlertDialogDescription = styled("AlertDialogDescription", Radix.Description, look.note);
export const AlertDialogAction = styled("AlertDialogAction", Radix.Action, ({ variant, size }: ButtonVariants) => buttonVariants({ variant, size }), ["variant", "size"]);
export const AlertDialogCancel = styled(
  "AlertDialogCancel",
  Radix.Cancel,
  ({ variant = "outline", size }: ButtonVariants) => buttonVariants({ variant, size }),
  ["variant", "size"],
);

export function AlertDialogContent({ className, ...props }: ComponentProps<typeof Radix.Content>) {
  return (
    <Radix.Portal>
      <AlertDialogOverlay />
      <Radix.Content {...props} className={cn(look.modal, className)} />
    </Radix.Portal>
  );
}
