import { cva, type VariantProps } from "class-variance-authority";
import { Toggle as Radix } from "radix-ui";
import { look, styled } from "./styled";

export const toggleVariants = cva(`${look.control} inline-flex gap-1.5 justify-center items-center text-sm rounded-md data-[state=on]:bg-accent`, {
  variants: {
    variant: { default: "", outline: "border border-input" },
    size: { default: "px-2.5 h-9", sm: "px-2 h-8", lg: "px-4 h-11" },
  },
  defaultVariants: { variant: "default", size: "default" },
});

export type ToggleVariants = VariantProps<typeof toggleVariants>;

export const Toggle = styled("Toggle", Radix.Root, ({ variant, size }: ToggleVariants) => toggleVariants({ variant, size }), ["variant", "size"]);
