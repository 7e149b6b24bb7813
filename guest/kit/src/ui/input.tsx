import { look, styled } from "./styled";

export const Input = styled("Input", "input", `${look.control} ${look.field} h-9`);
