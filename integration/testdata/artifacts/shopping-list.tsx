import { useState } from "react";
import { Button } from "@/components/ui/button";
import { Input } from "@/components/ui/input";

export default function ShoppingList() {
  const [items, setItems] = useState<any>(["Oats", "Lemons"]);
  const [draft, setDraft] = useState("");
  return (
    <div className="space-y-2 p-6">
      <Input value={draft} onChange={(e) => setDraft(e.target.value)} placeholder="Add an item" />
      <Button onClick={() => setItems(items.push(draft))}>Add</Button>
      <ul>{items.map((item: string) => <li key={item}>{item}</li>)}</ul>
    </div>
  );
}
