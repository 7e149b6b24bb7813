import { createContext, useContext, useEffect, useReducer, useRef, useState, type Dispatch, type DragEvent } from "react";
import { MoreHorizontal, Plus, Trash2, Flag, CalendarDays } from "lucide-react";
import { Button } from "@/components/ui/button";
import { Badge } from "@/components/ui/badge";
import { Input } from "@/components/ui/input";
import { Label } from "@/components/ui/label";
import { Textarea } from "@/components/ui/textarea";
import { ScrollArea } from "@/components/ui/scroll-area";
import { RadioGroup, RadioGroupItem } from "@/components/ui/radio-group";
import { Dialog, DialogContent, DialogDescription, DialogFooter, DialogHeader, DialogTitle, DialogTrigger } from "@/components/ui/dialog";
import {
  DropdownMenu,
  DropdownMenuContent,
  DropdownMenuItem,
  DropdownMenuLabel,
  DropdownMenuSeparator,
  DropdownMenuTrigger,
} from "@/components/ui/dropdown-menu";
import { cn } from "@/lib/utils";
import { addDays, format, isPast } from "date-fns";

enum Priority {
  Low = "low",
  Medium = "medium",
  High = "high",
}

const COLUMNS = [
  { id: "todo", title: "To do", limit: 8 },
  { id: "doing", title: "In progress", limit: 3 },
  { id: "done", title: "Done", limit: Infinity },
] as const;

type ColumnId = (typeof COLUMNS)[number]["id"];

interface Task {
  id: string;
  title: string;
  notes: string;
  column: ColumnId;
  priority: Priority;
  due: string;
}

type Action =
  | { type: "add"; task: Task }
  | { type: "move"; id: string; column: ColumnId }
  | { type: "remove"; id: string };

const inDays = (n: number) => addDays(new Date(), n).toISOString();

const SEED: Task[] = [
  { id: "1", title: "Draft the release notes", notes: "Cover the new importer.", column: "todo", priority: Priority.Medium, due: inDays(3) },
  { id: "2", title: "Fix the login redirect", notes: "Only on Safari.", column: "doing", priority: Priority.High, due: inDays(-1) },
  { id: "3", title: "Rotate the API keys", notes: "", column: "todo", priority: Priority.High, due: inDays(1) },
  { id: "4", title: "Archive old boards", notes: "", column: "done", priority: Priority.Low, due: inDays(-6) },
];

function reducer(tasks: Task[], action: Action): Task[] {
  switch (action.type) {
    case "add":
      return [...tasks, action.task];
    case "move":
      return tasks.map((t) => (t.id === action.id ? { ...t, column: action.column } : t));
    case "remove":
      return tasks.filter((t) => t.id !== action.id);
  }
}

function restore(): Task[] {
  try {
    return JSON.parse(window.localStorage.getItem("board") ?? "null") ?? structuredClone(SEED);
  } catch {
    return SEED;
  }
}

const BoardContext = createContext<Dispatch<Action> | null>(null);

function useBoard() {
  const dispatch = useContext(BoardContext);
  if (!dispatch) throw new Error("useBoard needs a BoardContext");
  return dispatch;
}

function TaskCard({ task }: { task: Task }) {
  const dispatch = useBoard();
  const late = task.column !== "done" && isPast(new Date(task.due));
  return (
    <article
      draggable
      onDragStart={(e: DragEvent) => e.dataTransfer.setData("text/plain", task.id)}
      className={cn("mb-2 rounded-lg border bg-white p-3 shadow-sm", late && "border-red-300")}
    >
      <div className="flex items-start justify-between">
        <h3 className="font-medium">{task.title}</h3>
        <DropdownMenu>
          <DropdownMenuTrigger asChild>
            <Button variant="ghost" size="icon" aria-label="Actions">
              <MoreHorizontal className="h-4 w-4" />
            </Button>
          </DropdownMenuTrigger>
          <DropdownMenuContent align="end">
            <DropdownMenuLabel>Move to</DropdownMenuLabel>
            {COLUMNS.filter((c) => c.id !== task.column).map((c) => (
              <DropdownMenuItem key={c.id} onSelect={() => dispatch({ type: "move", id: task.id, column: c.id })}>
                {c.title}
              </DropdownMenuItem>
            ))}
            <DropdownMenuSeparator />
            <DropdownMenuItem onSelect={() => dispatch({ type: "remove", id: task.id })}>
              <Trash2 className="h-4 w-4" /> Delete
            </DropdownMenuItem>
          </DropdownMenuContent>
        </DropdownMenu>
      </div>
      {task.notes && <p className="text-sm text-gray-500">{task.notes}</p>}
      <footer className="mt-2 flex items-center justify-between text-xs">
        <Badge variant={task.priority === Priority.High ? "destructive" : "outline"}>
          <Flag size={10} /> {task.priority}
        </Badge>
        <span className="flex items-center gap-1">
          <CalendarDays size={12} /> {format(new Date(task.due), "MMM d")}
        </span>
      </footer>
    </article>
  );
}

function NewTask() {
  const dispatch = useBoard();
  const titleRef = useRef<HTMLInputElement>(null);
  const [open, setOpen] = useState(false);
  const [draft, setDraft] = useState({ title: "", notes: "", priority: Priority.Medium });

  const save = () => {
    if (!draft.title.trim()) {
      titleRef.current?.focus();
      return;
    }
    dispatch({ type: "add", task: { ...draft, id: crypto.randomUUID(), column: "todo", due: inDays(7) } });
    setDraft({ title: "", notes: "", priority: Priority.Medium });
    setOpen(false);
  };

  return (
    <Dialog open={open} onOpenChange={setOpen}>
      <DialogTrigger asChild>
        <Button>
          <Plus className="h-4 w-4" /> New task
        </Button>
      </DialogTrigger>
      <DialogContent>
        <DialogHeader>
          <DialogTitle>New task</DialogTitle>
          <DialogDescription>It is due in a week.</DialogDescription>
        </DialogHeader>
        <Label htmlFor="title">Title</Label>
        <Input id="title" ref={titleRef} value={draft.title} onChange={(e) => setDraft({ ...draft, title: e.target.value })} />
        <Label htmlFor="notes">Notes</Label>
        <Textarea id="notes" value={draft.notes} onChange={(e) => setDraft({ ...draft, notes: e.target.value })} />
        <RadioGroup value={draft.priority} onValueChange={(p) => setDraft({ ...draft, priority: p as Priority })} className="flex gap-4">
          {Object.values(Priority).map((p) => (
            <Label key={p} className="flex items-center gap-2 capitalize">
              <RadioGroupItem value={p} /> {p}
            </Label>
          ))}
        </RadioGroup>
        <DialogFooter>
          <Button onClick={save}>Save</Button>
        </DialogFooter>
      </DialogContent>
    </Dialog>
  );
}

export default function KanbanBoard() {
  const [tasks, dispatch] = useReducer(reducer, undefined, restore);

  useEffect(() => {
    window.localStorage.setItem("board", JSON.stringify(tasks));
  }, [tasks]);

  return (
    <BoardContext.Provider value={dispatch}>
      <main className="min-h-screen bg-slate-100 p-6">
        <div className="mb-6 flex items-center justify-between">
          <h1 className="text-2xl font-bold">Sprint board</h1>
          <NewTask />
        </div>
        <div className="grid grid-cols-3 gap-4">
          {COLUMNS.map((column) => {
            const own = tasks.filter((t) => t.column === column.id);
            return (
              <section
                key={column.id}
                onDragOver={(e) => e.preventDefault()}
                onDrop={(e) => dispatch({ type: "move", id: e.dataTransfer.getData("text/plain"), column: column.id })}
                className={cn("rounded-xl bg-slate-200 p-3", { "ring-2 ring-amber-400": own.length > column.limit })}
              >
                <h2 className="mb-3 font-semibold">
                  {column.title} ({own.length})
                </h2>
                <ScrollArea className="h-96">
                  {own.map((task) => (
                    <TaskCard key={task.id} task={task} />
                  ))}
                </ScrollArea>
              </section>
            );
          })}
        </div>
      </main>
    </BoardContext.Provider>
  );
}
