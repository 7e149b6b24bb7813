import { useState } from 'react';

const FACES = ['🍎', '🍋', '🍇', '🍒'];

export default function MemoryMatch() {
  const [cards] = useState(() => shuffle([...FACES, ...FACES]));
  const [open, setOpen] = useState([]);

  const shuffle = (list) => list.map((face) => [Math.random(), face]).sort().map(([, face]) => face);

  return (
    <div className="grid w-64 grid-cols-4 gap-2">
      {cards.map((face, i) => (
        <button key={i} className="h-14 rounded bg-violet-200" onClick={() => setOpen([...open.slice(-1), i])}>{open.includes(i) ? face : '?'}</button>
      ))}
    </div>
  );
}
