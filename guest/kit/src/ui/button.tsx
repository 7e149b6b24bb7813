import { cva, type VariantProps } from "class-variance-authority";
import { look, styled } from "./styled";

export const buttonVariants = cva(`${look.control} inline-flex gap-1.5 justify-center items-center text-sm font-medium text-nowrap rounded-md`, {
  variants: {
    variant: {
      default: "text-primary-foreground bg-primary hover:opacity-85",
      destructive: "text-destructive-foreground bg-destructive hover:opacity-85",
      outline: "bg-background border border-input hover:bg-muted",
      secondary: "text-secondary-foreground bg-secondary hover:opacity-85",
      ghost: "hover:bg-muted",
      link: "text-primary hover:underline",
    },
    size: {
      default: "px-4 h-9",
      xs: "px-2 h-6 text-xs",
      sm: "px-2.5 h-8",
      lg: "px-7 h-11",
      icon: "w-9 h-9",
      "icon-sm": "w-8 h-8",
      "icon-lg": "w-11 h-11",
    },
  },
  defaultVariants: { variant: "default", size: "default" },
});

export type ButtonVariants = VariantProps<typeof buttonVariants>;

export const Button = styled("Button", "button", ({ variant, size }: ButtonVariants) => buttonVariants({ variant, size }), ["variant", "size"]);
