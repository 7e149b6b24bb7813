import type { ComponentProps } from "react";
import { DayButton, DayPicker } from "react-day-picker";
import { cn } from "./utils";

const parts = {
  months: "relative flex flex-wrap gap-5",
  nav: "absolute right-0 flex gap-2",
  chevron: "w-4 h-4 fill-current",
  month_caption: "pb-2 font-medium",
  weekday: "font-normal text-muted-foreground",
  day: "text-center rounded-md",
  day_button: "w-9 h-9",
  today: "font-bold",
  selected: "text-primary-foreground bg-primary",
  outside: "text-muted-foreground",
  disabled: "opacity-40",
  hidden: "invisible",
};

export const CalendarDayButton = DayButton;

export function Calendar({ className, classNames, ...props }: ComponentProps<typeof DayPicker>) {
  return <DayPicker showOutsideDays {...props} className={cn("p-3 w-fit text-sm", className)} classNames={{ ...parts, ...classNames }} />;
}
