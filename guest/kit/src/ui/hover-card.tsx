import { HoverCard as Radix } from "radix-ui";
import { look, portalled, preset } from "./styled";

export const HoverCard = Radix.Root;
export const HoverCardTrigger = Radix.Trigger;
export const HoverCardContent = portalled(Radix.Portal, preset("HoverCardContent", Radix.Content, { sideOffset: 6, className: `${look.floating} p-4 w-64` }));
