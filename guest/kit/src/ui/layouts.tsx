// The components that only arrange what is put in them, one object for each module.
import { LoaderCircle } from "lucide-react";
import type { ComponentProps, ElementType } from "react";
import { Button } from "./button";
import { Input } from "./input";
import { Label } from "./label";
import { Separator } from "./separator";
import { look, preset, styled } from "./styled";
import { Textarea } from "./textarea";
import { cn } from "./utils";

type Choices = Partial<Record<"variant" | "size" | "align" | "orientation", string>>;

/** Parts by name, each a tag or component and its classes. They take the props that choose a look, and keep one look. */
function parts(table: Record<string, [ElementType, string]>): object {
  return Object.fromEntries(Object.entries(table).map(([name, [base, classes]]) =>
    [name, styled<ElementType, Choices>(name, base, classes, typeof base === "string" ? ["variant", "size", "align", "orientation"] : [])]));
}

const row = "flex gap-2 items-center";
const title = "text-sm font-medium";
const bare = "flex-1 border-0 bg-transparent";

export const buttonGroup = parts({
  ButtonGroup: ["div", "flex gap-px w-fit"], ButtonGroupText: ["div", `${row} px-3 text-sm border rounded-md bg-muted`], ButtonGroupSeparator: ["div", "w-px bg-border"],
});

export const empty = parts({
  Empty: ["div", "flex flex-col gap-4 items-center p-8 text-center"], EmptyHeader: ["div", `${look.stack} items-center`], EmptyMedia: ["div", "mb-2"],
  EmptyTitle: ["div", look.heading], EmptyDescription: ["div", look.note], EmptyContent: ["div", `${look.stack} items-center`],
});

function FieldError({ errors = [], children, className, ...props }: ComponentProps<"div"> & { errors?: ({ message?: string } | undefined)[] }) {
  const content = children ?? errors.map((error) => error?.message).filter(Boolean).join(" ");
  return content ? <div role="alert" {...props} className={cn("text-sm text-destructive", className)}>{content}</div> : null;
}

export const field = {
  FieldError,
  Field: styled("Field", "div", ({ orientation }: Choices) => (orientation === "horizontal" ? row : "flex flex-col gap-2"), ["orientation"]),
  ...parts({
    FieldSet: ["fieldset", "flex flex-col gap-4"], FieldLegend: ["legend", "mb-2 font-medium"], FieldGroup: ["div", "flex flex-col gap-6"],
    FieldContent: ["div", `${look.stack} flex-1`], FieldLabel: [Label, ""], FieldTitle: ["div", title], FieldDescription: ["p", look.note],
    FieldSeparator: ["div", `${look.rule} ${look.note} text-center`],
  }),
};

export const inputGroup = {
  InputGroupButton: preset("InputGroupButton", Button, { type: "button", variant: "ghost", size: "xs" }),
  ...parts({
    InputGroup: ["div", "flex items-center border border-input rounded-md"], InputGroupAddon: ["div", `${row} ${look.note} px-2`],
    InputGroupText: ["span", look.note], InputGroupInput: [Input, bare], InputGroupTextarea: [Textarea, bare],
  }),
};

export const item = parts({
  Item: ["div", "flex flex-wrap gap-3 items-center p-3 text-sm rounded-md"], ItemGroup: ["div", "flex flex-col"], ItemSeparator: [Separator, ""],
  ItemMedia: ["div", "flex-none"], ItemContent: ["div", `${look.stack} flex-1`], ItemTitle: ["div", title], ItemDescription: ["p", look.note],
  ItemActions: ["div", row], ItemHeader: ["div", `${row} basis-full`], ItemFooter: ["div", `${row} basis-full`],
});

export const kbd = parts({ Kbd: ["kbd", "px-1 text-xs rounded bg-muted text-muted-foreground"], KbdGroup: ["kbd", "inline-flex gap-1"] });

export const nativeSelect = parts({
  NativeSelect: ["select", `${look.field} h-9`], NativeSelectOption: ["option", ""], NativeSelectOptGroup: ["optgroup", ""],
});

export const spinner = { Spinner: preset("Spinner", LoaderCircle, { role: "status", "aria-label": "Loading", className: "size-4 animate-spin" }) };
