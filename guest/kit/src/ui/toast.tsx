// The toast that shadcn/ui had before Sonner: its parts, the hook that queues one, and the Toaster that shows them.
import { X } from "lucide-react";
import { Toast as Radix } from "radix-ui";
import { useSyncExternalStore, type ComponentProps, type ReactNode } from "react";
import { buttonVariants } from "./button";
import { look, preset, styled } from "./styled";
import { cn } from "./utils";

type Variant = { variant?: string };

const Toast = styled("Toast", Radix.Root, ({ variant }: Variant) =>
  cn(look.floating, "flex gap-3 justify-between items-center p-4", variant === "destructive" && "text-destructive-foreground bg-destructive"), ["variant"]);
const ToastViewport = styled("ToastViewport", Radix.Viewport, "fixed z-50 right-0 bottom-0 flex flex-col gap-2 p-4 w-full max-w-sm");
const ToastTitle = styled("ToastTitle", Radix.Title, "text-sm font-semibold");
const ToastDescription = styled("ToastDescription", Radix.Description, "text-sm");
const ToastAction = styled("ToastAction", Radix.Action, buttonVariants({ variant: "outline", size: "sm" }));
const ToastClose = preset("ToastClose", Radix.Close, { "aria-label": "Close", children: <X size={16} /> });

export const parts = { Toast, ToastProvider: Radix.Provider, ToastViewport, ToastTitle, ToastDescription, ToastAction, ToastClose };

type Request = Omit<ComponentProps<typeof Toast>, "title"> & { title?: ReactNode; description?: ReactNode; action?: ReactNode };

let toasts: (Request & { id: string })[] = [];
let count = 0;
const listeners = new Set<() => void>();
const subscribe = (listener: () => void) => (listeners.add(listener), () => void listeners.delete(listener));

function show(next: typeof toasts): void {
  toasts = next;
  for (const listener of listeners) listener();
}

const dismiss = (id?: string) => show(toasts.filter((shown) => id !== undefined && shown.id !== id));

function toast(request: Request) {
  const id = String(++count);
  show([{ ...request, id }]);
  return { id, dismiss: () => dismiss(id), update: (change: Request) => show(toasts.map((shown) => (shown.id === id ? { ...shown, ...change, id } : shown))) };
}

const useToast = () => ({ toasts: useSyncExternalStore(subscribe, () => toasts), toast, dismiss });

export const hook = { toast, useToast };

export function Toaster() {
  return (
    <Radix.Provider>
      {useToast().toasts.map(({ id, title, description, action, variant, className, duration }) => (
        <Toast key={id} {...{ variant, className, duration }} onOpenChange={() => dismiss(id)}>
          <div>
            {title && <ToastTitle>{title}</ToastTitle>}
            {description && <ToastDescription>{description}</ToastDescription>}
          </div>
          {action}
          <ToastClose />
        </Toast>
      ))}
      <ToastViewport />
    </Radix.Provider>
  );
}
