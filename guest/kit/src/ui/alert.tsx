import type { ComponentProps } from "react";
import { styled } from "./styled";
import { cn } from "./utils";

export function Alert({ variant, className, ...props }: ComponentProps<"div"> & { variant?: "default" | "destructive" }) {
  const tone = variant === "destructive" ? "text-destructive border-destructive" : "bg-card";
  return <div role="alert" {...props} className={cn("p-4 border rounded-lg has-[>svg]:pl-11 [&>svg]:float-left [&>svg]:-ml-7", tone, className)} />;
}

export const AlertTitle = styled("AlertTitle", "div", "text-sm font-semibold");
export const AlertDescription = styled("AlertDescription", "div", "text-sm");
