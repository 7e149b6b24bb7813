import { useCallback, useEffect, useState } from "react";

const slides = [
  { title: "Why caches", points: ["Latency", "Cost"], notes: "Start with the graph." },
  { title: "Eviction", points: ["LRU", "LFU"], notes: "Keep it short." },
  { title: "Invalidation", points: ["Expiry", "Events"], notes: "Tell the outage story." },
  { title: "Questions", points: [], notes: "Leave ten minutes." },
];

export default function Deck() {
  const [at, setAt] = useState(0);
  const [showNotes, setShowNotes] = useState(false);
  const move = useCallback((by) => setAt((now) => Math.max(0, Math.min(now + by, slides.length - 1))), []);
  useEffect(() => {
    const onKey = (event) => {
      if (event.key === "ArrowRight") move(1);
      if (event.key === "ArrowLeft") move(-1);
      if (event.key === "n") setShowNotes((shown) => !shown);
    };
    window.addEventListener("keydown", onKey);
    return () => window.removeEventListener("keydown", onKey);
  }, [move]);
  const slide = slides[at];
  return (
    <main className="min-h-screen bg-slate-900 text-white p-12">
      <h1>{slide.title}</h1>
      <ul>{slide.points.map((point) => <li key={point}>{point}</li>)}</ul>
      {showNotes && <p>{slide.notes.toUpperCase()}</p>}
      <footer>{at + 1} / {slides.length}. Use the arrow keys, and N for notes.</footer>
    </main>
  );
}
