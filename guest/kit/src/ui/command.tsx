import { Command as Base } from "cmdk";
import type { ComponentProps } from "react";
import { Dialog, DialogContent, DialogDescription, DialogTitle } from "./dialog";
import { look, styled } from "./styled";

export const Command = styled("Command", Base, "flex flex-col w-full rounded-md overflow-clip bg-popover");
export const CommandInput = styled("CommandInput", Base.Input, "w-full h-10 px-3 text-sm border-b outline-0");
export const CommandList = styled("CommandList", Base.List, "max-h-72 overflow-y-auto");
export const CommandEmpty = styled("CommandEmpty", Base.Empty, "p-6 text-sm text-center");
export const CommandGroup = styled("CommandGroup", Base.Group, "p-1 text-sm");
export const CommandSeparator = styled("CommandSeparator", Base.Separator, look.rule);
export const CommandItem = styled("CommandItem", Base.Item, `${look.option} aria-selected:bg-accent`.replace("data-disabled:", "aria-disabled:"));
export const CommandShortcut = styled("CommandShortcut", "span", `${look.note} ml-auto`);

export function CommandDialog({ title = "Commands", description = "", children, ...props }: ComponentProps<typeof Dialog> & { title?: string; description?: string }) {
  return (
    <Dialog {...props}>
      <DialogContent className="p-0">
        <DialogTitle className="sr-only">{title}</DialogTitle>
        <DialogDescription className="sr-only">{description}</DialogDescription>
        <Command>{children}</Command>
      </DialogContent>
    </Dialog>
  );
}
