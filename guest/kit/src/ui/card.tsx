import { look, styled } from "./styled";

export const Card = styled("Card", "div", "border rounded-xl shadow-xs text-card-foreground bg-card");
export const CardHeader = styled("CardHeader", "div", `${look.stack} relative p-6`);
export const CardTitle = styled("CardTitle", "div", `${look.heading} leading-tight`);
export const CardDescription = styled("CardDescription", "div", look.note);
export const CardAction = styled("CardAction", "div", "absolute right-6 top-6");
export const CardContent = styled("CardContent", "div", "px-6 pb-6");
export const CardFooter = styled("CardFooter", "div", "px-6 pb-6 flex items-center");
