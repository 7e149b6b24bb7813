import { Slot } from "radix-ui";
import { createElement, type ComponentProps, type ElementType, type FC } from "react";
import { cn } from "./utils";

type Props = Record<string, unknown> & { className?: string };

/**
 * Makes a component that is `base` with our classes before the caller's. `name` is what component stacks show.
 * `classes` may depend on the props named in `own`, which are kept from `base`. A plain tag accepts `asChild`.
 */
export function styled<Base extends ElementType, Own extends object = object>(
  name: string,
  base: Base,
  classes: string | ((props: Own) => string),
  own: (keyof Own & string)[] = [],
): FC<ComponentProps<Base> & Own & { asChild?: boolean }> {
  // Merging them now leaves them parsed in the image.
  if (typeof classes === "string") cn(classes);
  const Styled = (given: Props) => {
    const props = { ...given };
    for (const key of own) delete props[key];
    props.className = cn(typeof classes === "string" ? classes : classes(given as Own), given.className);
    if (typeof base !== "string") return createElement(base, props);
    delete props.asChild;
    return createElement(given.asChild ? (Slot.Root as ElementType) : base, props);
  };
  Styled.displayName = name;
  return Object.defineProperty(Styled, "name", { value: name });
}

/** Classes that several components share. */
export const look = {
  control: "outline-offset-2 outline-ring focus-visible:outline-2 disabled:opacity-60 disabled:cursor-default",
  field: "w-full px-3 text-sm bg-background border border-input rounded-md placeholder:text-muted-foreground",
  floating: "z-40 border rounded-lg shadow-lg bg-popover text-popover-foreground",
  option: "flex gap-2 items-center px-2 py-1 text-sm rounded outline-0 data-highlighted:bg-accent data-disabled:opacity-60",
  backdrop: "fixed z-40 inset-0 bg-black/40",
  modal: "fixed z-40 inset-0 m-auto h-fit w-11/12 max-w-lg p-6 flex flex-col gap-4 border rounded-xl shadow-xl bg-background",
  heading: "text-lg font-semibold",
  note: "text-muted-foreground text-sm",
  stack: "flex flex-col gap-1",
  actions: "flex flex-wrap justify-end gap-2",
  rule: "my-1 border-t",
};

/** Makes a component that is `base` with some props given. The caller's win, and its classes come after. */
export function preset<Base extends ElementType>(name: string, base: Base, given: Partial<ComponentProps<Base>>): FC<ComponentProps<Base>> {
  const { className = "", ...defaults } = given as Props;
  const Base: ElementType = styled(name, base, className);
  const Preset = (props: Props) => createElement(Base, { ...defaults, ...props });
  return Object.defineProperty(Preset, "name", { value: name });
}

/** Makes a component that shows `Content` through a portal. */
export function portalled<P extends object>(Portal: ElementType, Content: FC<P>): FC<P> {
  return function Portalled(props) {
    return createElement(Portal, null, createElement(Content, props));
  };
}
