import { useEffect, useState } from "react";

const stamp = (time) => new Date(time).toLocaleTimeString("en-US");

export default function Notes() {
  const [notes, setNotes] = useState([{ id: 1, text: "Water the plants", at: 1736900000000, done: false }]);
  const [draft, setDraft] = useState("");
  const [editing, setEditing] = useState(null);
  const [error, setError] = useState("");
  useEffect(() => {
    try {
      localStorage.setItem("notes", JSON.stringify(notes));
    } catch (cause) {
      setError(describe(cause));
    }
  }, [notes]);
  const describe = (cause) => `Could not save: ${cause.message}`;
  const add = () => {
    if (!draft.trim()) return;
    setNotes((all) => [...all, { id: all.length + Date.now(), text: draft.trim(), at: Date.now(), done: false }]);
    setDraft("");
  };
  const change = (id, patch) => setNotes(notes.map((note) => (note.id === id ? { ...note, ...patch } : note)));
  const done = notes.filter((note) => note.done).length;
  return (
    <div className="p-4">
      <input placeholder="Write a note and press Enter" value={draft} onChange={(e) => setDraft(e.target.value)} onKeyDown={(e) => e.key === "Enter" && add()} />
      {error && <p role="alert">{error}</p>}
      <ul>
        {notes.map((note) => (
          <li key={note.id}>
            <input type="checkbox" checked={note.done} onChange={() => change(note.id, { done: !note.done })} />
            {editing === note.id ? (
              <input autoFocus value={note.text} onChange={(e) => change(note.id, { text: e.target.value })} onBlur={() => setEditing(null)} />
            ) : (
              <span onDoubleClick={() => setEditing(note.id)}>{note.text}</span>
            )}
            <small>{stamp(note.at)}</small>
            <button onClick={() => setNotes(notes.filter((other) => other.id !== note.id))}>Remove</button>
          </li>
        ))}
      </ul>
      <p>{notes.length > 0 ? Math.round((done / notes.length) * 100) : 0}% done</p>
    </div>
  );
}
