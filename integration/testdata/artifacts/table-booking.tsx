import * as React from "react";
import { format, addDays } from "date-fns";
import { CalendarIcon } from "lucide-react";
import { Calendar } from "@/components/ui/calendar";
import { Button } from "@/components/ui/button";
import { Popover, PopoverContent, PopoverTrigger } from "@/components/ui/popover";
import { Collapsible, CollapsibleContent, CollapsibleTrigger } from "@/components/ui/collapsible";
import {
  AlertDialog, AlertDialogAction, AlertDialogCancel, AlertDialogContent, AlertDialogDescription,
  AlertDialogFooter, AlertDialogHeader, AlertDialogTitle, AlertDialogTrigger,
} from "@/components/ui/alert-dialog";

const TableBooking = React.forwardRef<HTMLDivElement>((_props, ref) => {
  const [date, setDate] = React.useState<Date | undefined>(addDays(new Date(), 2));
  return (
    <div ref={ref} className="flex flex-col items-start gap-4 p-6">
      <Popover defaultOpen>
        <PopoverTrigger asChild>
          <Button variant="outline"><CalendarIcon /> {date ? format(date, "PPP") : "Pick a day"}</Button>
        </PopoverTrigger>
        <PopoverContent className="w-auto p-0">
          <Calendar mode="single" selected={date} onSelect={setDate} disabled={{ before: new Date() }} />
        </PopoverContent>
      </Popover>
      <Collapsible>
        <CollapsibleTrigger>Cancellation policy</CollapsibleTrigger>
        <CollapsibleContent>Free until noon on the day.</CollapsibleContent>
      </Collapsible>
      <AlertDialog>
        <AlertDialogTrigger asChild><Button disabled={!date}>Book</Button></AlertDialogTrigger>
        <AlertDialogContent>
          <AlertDialogHeader>
            <AlertDialogTitle>Book this table?</AlertDialogTitle>
            <AlertDialogDescription>{date?.toDateString()}</AlertDialogDescription>
          </AlertDialogHeader>
          <AlertDialogFooter>
            <AlertDialogCancel>Back</AlertDialogCancel>
            <AlertDialogAction>Confirm</AlertDialogAction>
          </AlertDialogFooter>
        </AlertDialogContent>
      </AlertDialog>
    </div>
  );
});

export default TableBooking;
