import { Dialog, DialogContent, DialogTitle, DialogTrigger } from "@/components/ui/dialog";
import { Popover, PopoverContent, PopoverTrigger } from "@/components/ui/popover";
import { Select, SelectContent, SelectItem, SelectTrigger, SelectValue } from "@/components/ui/select";

export default function Themed() {
  const [wide, setWide] = useState(false);
  const [fruit, setFruit] = useState("apple");
  return (
    <div className="h-screen p-4 space-y-2" id="all">
      <style>{`#sized { width: ${wide ? 200 : 100}px }`}</style>
      <button id="sized" className="border" onClick={() => setWide(true)}>Widen</button>
      <svg width="40" height="20"><rect width="40" height="20" fill="hsl(var(--chart-1))" /></svg>
      <p id="faded" className="bg-[#ff0000] bg-opacity-25 text-black text-opacity-50 border border-black border-opacity-[.2]">Faded</p>
      <div className="dark"><p id="night" className="bg-white dark:bg-black dark:text-white">Night</p></div>
      <p id="day" className="bg-white dark:bg-black">Day</p>
      <button id="dark" onClick={() => document.documentElement.classList.add("dark")}>Dark</button>
      <output className="block">{fruit}</output>
      <Dialog>
        <DialogTrigger id="open">Open</DialogTrigger>
        <DialogContent aria-describedby={undefined}>
          <DialogTitle>Order</DialogTitle>
          <Select value={fruit} onValueChange={setFruit}>
            <SelectTrigger id="fruit"><SelectValue /></SelectTrigger>
            <SelectContent><SelectItem value="apple">Apple</SelectItem><SelectItem value="pear" data-pear>Pear</SelectItem></SelectContent>
          </Select>
          <Popover>
            <PopoverTrigger id="more">More</PopoverTrigger>
            <PopoverContent><button id="plum" onClick={() => setFruit("plum")}>Plum</button></PopoverContent>
          </Popover>
          <p className="h-24" />
        </DialogContent>
      </Dialog>
    </div>
  );
}
