import type { ComponentProps } from "react";
import { look, styled } from "./styled";
import { cn } from "./utils";

export function Table({ className, ...props }: ComponentProps<"table">) {
  return (
    <div className="overflow-x-auto">
      <table {...props} className={cn("text-sm w-full", className)} />
    </div>
  );
}

export const TableHeader = styled("TableHeader", "thead", "text-muted-foreground");
export const TableBody = styled("TableBody", "tbody", "");
export const TableFooter = styled("TableFooter", "tfoot", "font-semibold bg-muted");
export const TableRow = styled("TableRow", "tr", "border-b hover:bg-muted");
export const TableHead = styled("TableHead", "th", "px-3 py-2.5 font-medium text-left");
export const TableCell = styled("TableCell", "td", "px-3 py-2.5");
export const TableCaption = styled("TableCaption", "caption", `${look.note} pt-3 caption-bottom`);
