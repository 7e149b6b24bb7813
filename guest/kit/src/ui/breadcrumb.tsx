import { ChevronRight, Ellipsis } from "lucide-react";
import { look, preset, styled } from "./styled";

export const Breadcrumb = preset("Breadcrumb", "nav", { "aria-label": "breadcrumb" });
export const BreadcrumbList = styled("BreadcrumbList", "ol", `${look.note} flex flex-wrap gap-2 items-center`);
export const BreadcrumbItem = styled("BreadcrumbItem", "li", "inline-flex gap-1 items-center");
export const BreadcrumbLink = styled("BreadcrumbLink", "a", "hover:text-foreground");
export const BreadcrumbPage = preset("BreadcrumbPage", "span", { "aria-current": "page", className: "text-foreground" });
export const BreadcrumbSeparator = preset("BreadcrumbSeparator", "li", { "aria-hidden": true, children: <ChevronRight size={14} /> });
export const BreadcrumbEllipsis = preset("BreadcrumbEllipsis", "span", { "aria-hidden": true, children: <Ellipsis size={16} /> });
