import { Tabs as Radix } from "radix-ui";
import { look, styled } from "./styled";

export const Tabs = styled("Tabs", Radix.Root, "");
export const TabsList = styled("TabsList", Radix.List, "inline-flex gap-1 p-1 bg-muted rounded-lg");
export const TabsTrigger = styled(
  "TabsTrigger",
  Radix.Trigger,
  `${look.control} inline-flex gap-1.5 justify-center items-center px-3 py-1 text-sm rounded-md aria-selected:bg-background aria-selected:font-medium`,
);
export const TabsContent = styled("TabsContent", Radix.Content, "mt-3");
