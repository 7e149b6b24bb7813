import { closestCenter, DndContext } from "@dnd-kit/core";
import { SortableContext, useSortable } from "@dnd-kit/sortable";
import { motion } from "framer-motion";
import { useLayoutEffect, useRef, useState } from "react";
import { Bar, BarChart, YAxis } from "recharts";
import { toast, Toaster } from "sonner";
import { Popover, PopoverContent, PopoverTrigger } from "@/components/ui/popover";

function Row({ id }: { id: string }) {
  const { listeners, setNodeRef } = useSortable({ id });
  return <li id={id} ref={setNodeRef} {...listeners}>{id}</li>;
}

export default function Measured() {
  const [over, setOver] = useState("");
  const [text, setText] = useState("");
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    const { style } = field.current!;
    style.height = "auto";
    style.height = `${field.current!.scrollHeight}px`;
  }, [text]);
  return (
    <div className="grid justify-items-center">
      <BarChart width={200} height={100} data={[{ n: 8 }]}><YAxis /><Bar dataKey="n" /></BarChart>
      <motion.button id="grows" className="w-20" whileHover={{ scale: 1.5 }} transition={{ duration: 0 }} onClick={() => toast.success("Saved", { duration: Infinity })}>Save</motion.button>
      <Popover><PopoverTrigger id="help">Help</PopoverTrigger><PopoverContent id="tip" className="w-auto">Some advice</PopoverContent></Popover>
      <textarea
        ref={field} rows={1} className="w-20 border p-1 leading-[30px]" value={text} onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => event.key === "Enter" && (event.preventDefault(), setText(""))}
      />
      <DndContext collisionDetection={closestCenter} onDragEnd={(event) => setOver(`${event.over?.id}`)}>
        <SortableContext items={["one", "two", "three"]}><ul>{["one", "two", "three"].map((id) => <Row key={id} id={id} />)}</ul></SortableContext>
      </DndContext>
      <output>{over}</output>
      <Toaster richColors />
    </div>
  );
}
