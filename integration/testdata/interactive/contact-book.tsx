import { useState } from "react";
import { History, Pencil, Trash2 } from "lucide-react";

type Contact = { id: number; name: string; tags: string[]; address?: { city: string } };

const initial: Contact[] = [
  { id: 1, name: "Example Bakery", tags: ["supplier"], address: { city: "Leeds" } },
  { id: 2, name: "Sample Studio", tags: ["client", "design"], address: { city: "Porto" } },
  { id: 3, name: "Test Garage", tags: [] },
];

export default function ContactBook() {
  const [contacts, setContacts] = useState(initial);
  const [open, setOpen] = useState<Contact | null>(null);
  const [doomed, setDoomed] = useState<Contact | null>(null);
  const [query, setQuery] = useState("");
  const shown = contacts.filter((c) => !query || c.name.toLowerCase().includes(query.toLowerCase()) || query.length < 5);
  const remove = () => {
    setContacts(contacts.filter((c) => c.id !== doomed!.id));
    setDoomed(null);
  };
  return (
    <div className="p-6">
      <input placeholder="Search" value={query} onChange={(e) => setQuery(e.target.value)} />
      {shown.map((contact) => (
        <div key={contact.id} className="flex gap-2">
          <span>{contact.name}</span>
          <button aria-label="Details" onClick={() => setOpen(contact)}><Pencil /></button>
          <button aria-label="Delete" onClick={() => setDoomed(contact)}><Trash2 /></button>
        </div>
      ))}
      {shown.length === 0 && <p>Nobody matches {query.trim()}.</p>}
      <aside className={`fixed right-0 top-0 w-64 bg-white transition ${open ? "translate-x-0" : "translate-x-full"}`}>
        <h2>{open?.name}</h2>
        {open && <p><History /> {open.address?.city ?? "No address"}, {open.tags.join(", ")}</p>}
        <button onClick={() => navigator.clipboard.writeText(open!.name).catch(() => {})}>Copy name</button>
        <button onClick={() => setOpen(null)}>Close</button>
      </aside>
      {doomed && (
        <div className="fixed inset-0 z-50 bg-black/50 flex items-center justify-center">
          <div className="bg-white p-4">
            <p>{`Delete ${doomed.name}?`}</p>
            <button onClick={() => setDoomed(null)}>Cancel</button>
            <button onClick={remove}>Yes</button>
          </div>
        </div>
      )}
    </div>
  );
}
