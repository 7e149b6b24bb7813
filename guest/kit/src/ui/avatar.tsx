import { Avatar as Radix } from "radix-ui";
import { styled } from "./styled";

export const Avatar = styled("Avatar", Radix.Root, "inline-flex flex-none w-10 h-10 rounded-full overflow-clip");
export const AvatarImage = styled("AvatarImage", Radix.Image, "w-full h-full object-cover");
export const AvatarFallback = styled("AvatarFallback", Radix.Fallback, "grid place-items-center w-full h-full text-sm bg-muted");
