import { Slot } from "radix-ui";
import { createContext, use, useId, type ComponentProps } from "react";
import { Controller, FormProvider, useFormContext, useFormState, type ControllerProps } from "react-hook-form";
import { Label } from "./label";
import { look } from "./styled";
import { cn } from "./utils";

const FieldName = createContext("");
const ItemId = createContext("");

export const Form = FormProvider;

export function FormField(props: ControllerProps) {
  return (
    <FieldName value={props.name}>
      <Controller {...props} />
    </FieldName>
  );
}

/** A label or message needs a Form above it. It does without a FormField, as artifacts expect. */
export function useFormField() {
  const [name, id, form] = [use(FieldName), use(ItemId), useFormContext()];
  if (!form) throw new Error("FormLabel, FormControl, FormDescription and FormMessage must be used within <Form {...form}>");
  const state = form.getFieldState(name, useFormState({ name }));
  return { ...state, id, name, formItemId: `${id}control`, formDescriptionId: `${id}description`, formMessageId: `${id}message` };
}

export function FormItem({ className, ...props }: ComponentProps<"div">) {
  return (
    <ItemId value={useId()}>
      <div {...props} className={cn("flex flex-col gap-1.5", className)} />
    </ItemId>
  );
}

export function FormLabel({ className, ...props }: ComponentProps<typeof Label>) {
  const field = useFormField();
  return <Label htmlFor={field.formItemId} {...props} className={cn(field.invalid && "text-destructive", className)} />;
}

export function FormControl(props: ComponentProps<typeof Slot.Root>) {
  const field = useFormField();
  return <Slot.Root id={field.formItemId} aria-invalid={field.invalid} aria-describedby={field.invalid ? field.formMessageId : field.formDescriptionId} {...props} />;
}

export function FormDescription({ className, ...props }: ComponentProps<"p">) {
  return <p id={useFormField().formDescriptionId} {...props} className={cn(look.note, className)} />;
}

export function FormMessage({ className, children, ...props }: ComponentProps<"p">) {
  const field = useFormField();
  const text = field.error ? field.error.message : children;
  return text ? (
    <p id={field.formMessageId} {...props} className={cn("text-destructive text-sm", className)}>
      {text}
    </p>
  ) : null;
}
