import { Ellipsis } from "lucide-react";
import type { ComponentProps } from "react";
import { buttonVariants, type ButtonVariants } from "./button";
import { preset, styled } from "./styled";
import { cn } from "./utils";

export function PaginationLink({ isActive, size = "icon", className, ...props }: ComponentProps<"a"> & ButtonVariants & { isActive?: boolean }) {
  return <a aria-current={isActive ? "page" : undefined} {...props} className={cn(buttonVariants({ size, variant: isActive ? "outline" : "ghost" }), className)} />;
}

export const Pagination = preset("Pagination", "nav", { "aria-label": "pagination", className: "flex justify-center w-full" });
export const PaginationContent = styled("PaginationContent", "ul", "flex gap-1 items-center");
export const PaginationItem = styled("PaginationItem", "li", "");
export const PaginationPrevious = preset("PaginationPrevious", PaginationLink, { size: "default", children: "‹ Previous" });
export const PaginationNext = preset("PaginationNext", PaginationLink, { size: "default", children: "Next ›" });
export const PaginationEllipsis = preset("PaginationEllipsis", "span", { "aria-hidden": true, className: "block px-2", children: <Ellipsis size={16} /> });
