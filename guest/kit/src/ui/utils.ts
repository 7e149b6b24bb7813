import { clsx, type ClassValue } from "clsx";
import { twMerge } from "tailwind-merge";

/** Joins class names. Of two Tailwind classes that clash, the later wins. */
export const cn = (...classes: ClassValue[]): string => twMerge(clsx(classes));
