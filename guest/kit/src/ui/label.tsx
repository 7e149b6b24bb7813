import { Label as Radix } from "radix-ui";
import { styled } from "./styled";

export const Label = styled("Label", Radix.Root, "font-medium text-sm");
