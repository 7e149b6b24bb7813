import { styled } from "./styled";

export const Skeleton = styled("Skeleton", "div", "bg-muted rounded animate-pulse");
