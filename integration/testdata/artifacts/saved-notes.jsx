import { useEffect, useState } from 'react';
import { StickyNote } from 'lucide-react';

export default function SavedNotes() {
  const [notes, setNotes] = useState([]);

  useEffect(() => {
    const load = async () => {
      await new Promise((resolve) => setTimeout(resolve, 200));
      const saved = JSON.parse(localStorage.getItem('notes'));
      setNotes(saved.filter((note) => !note.archived));
    };
    load();
  }, []);

  return <ul>{notes.map((note) => <li key={note.id}><StickyNote /> {note.text}</li>)}</ul>;
}
