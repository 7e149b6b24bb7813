import { cva, type VariantProps } from "class-variance-authority";
import { styled } from "./styled";

export const badgeVariants = cva("inline-flex gap-1 items-center px-2 py-px text-xs font-medium rounded-full", {
  variants: {
    variant: {
      default: "text-primary-foreground bg-primary",
      secondary: "text-secondary-foreground bg-secondary",
      destructive: "text-destructive-foreground bg-destructive",
      outline: "border",
    },
  },
  defaultVariants: { variant: "default" },
});

export const Badge = styled("Badge", "span", ({ variant }: VariantProps<typeof badgeVariants>) => badgeVariants({ variant }), ["variant"]);
