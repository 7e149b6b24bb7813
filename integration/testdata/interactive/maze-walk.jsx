import { useEffect, useRef, useState } from "react";

const maze = ["...#", ".#..", "...G"].map((row) => row.split(""));
const moves = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };

export default function Maze() {
  const canvas = useRef(null);
  const [playing, setPlaying] = useState(false);
  const [at, setAt] = useState({ x: 0, y: 0 });
  const [trail, setTrail] = useState([]);
  useEffect(() => {
    if (!playing) return;
    const onKey = (event) => {
      const move = moves[event.key];
      if (!move) return;
      const [x, y] = [at.x + move[0], at.y + move[1]];
      const cell = maze[y]?.[x];
      if (!cell || cell === "#") return;
      setAt({ x, y });
      setTrail(trail.concat(event.key));
    };
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, [playing, at, trail]);
  useEffect(() => {
    const pen = canvas.current?.getContext("2d");
    if (!pen) return;
    pen.clearRect(0, 0, 160, 120);
    pen.fillRect(at.x * 40, at.y * 40, 40, 40);
  }, [at, playing]);
  if (!playing) return <button onClick={() => setPlaying(true)}>Start</button>;
  return (
    <div>
      <canvas ref={canvas} width={160} height={120} />
      <p>{`${trail.length} moves`}</p>
    </div>
  );
}
