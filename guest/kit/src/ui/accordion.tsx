import { ChevronDown } from "lucide-react";
import { Accordion as Radix } from "radix-ui";
import type { ComponentProps } from "react";
import { look, styled } from "./styled";
import { cn } from "./utils";

export const Accordion = Radix.Root;
export const AccordionItem = styled("AccordionItem", Radix.Item, "border-b");
export const AccordionContent = styled("AccordionContent", Radix.Content, "pb-3 text-sm");

export function AccordionTrigger({ className, children, ...props }: ComponentProps<typeof Radix.Trigger>) {
  return (
    <Radix.Header>
      <Radix.Trigger {...props} className={cn(look.control, "group flex justify-between items-center py-3 w-full font-medium text-left", className)}>
        {children}
        <ChevronDown size={16} className="group-aria-expanded:rotate-180" />
      </Radix.Trigger>
    </Radix.Header>
  );
}
