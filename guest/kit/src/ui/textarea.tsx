import { look, styled } from "./styled";

export const Textarea = styled("Textarea", "textarea", `${look.control} ${look.field} py-2 min-h-20`);
