import { ToggleGroup as Radix } from "radix-ui";
import { createContext, use, type ComponentProps } from "react";
import { toggleVariants, type ToggleVariants } from "./toggle";
import { cn } from "./utils";

const GroupLook = createContext<ToggleVariants>({});

export function ToggleGroup({ variant, size, className, ...props }: ComponentProps<typeof Radix.Root> & ToggleVariants) {
  return (
    <GroupLook value={{ variant, size }}>
      <Radix.Root {...props} className={cn("inline-flex gap-1", className)} />
    </GroupLook>
  );
}

export function ToggleGroupItem({ variant, size, className, ...props }: ComponentProps<typeof Radix.Item> & ToggleVariants) {
  const group = use(GroupLook);
  return <Radix.Item {...props} className={cn(toggleVariants({ variant: group.variant ?? variant, size: group.size ?? size }), className)} />;
}
