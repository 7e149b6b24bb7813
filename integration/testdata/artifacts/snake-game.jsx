import { useState, useEffect, useRef, useCallback } from 'react';
import { Play, Pause, RotateCcw, Trophy } from 'lucide-react';

const CELLS = 20;
const SIZE = 20;
const TURNS = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };
const START = [[8, 10], [7, 10], [6, 10]];

function placeFood(snake) {
  let food;
  do {
    food = [Math.floor(Math.random() * CELLS), Math.floor(Math.random() * CELLS)];
  } while (snake.some(([x, y]) => x === food[0] && y === food[1]));
  return food;
}

export default function SnakeGame() {
  const canvasRef = useRef(null);
  const heading = useRef([1, 0]);
  const [snake, setSnake] = useState(START);
  const [food, setFood] = useState(() => placeFood(START));
  const [state, setState] = useState('running');
  const [best, setBest] = useState(() => Number(localStorage.getItem('snake-best')) || 0);
  const score = (snake.length - START.length) * 10;

  const step = useCallback(() => {
    const head = [snake[0][0] + heading.current[0], snake[0][1] + heading.current[1]];
    const crashed = head.some((n) => n < 0 || n >= CELLS) || snake.some(([x, y]) => x === head[0] && y === head[1]);
    if (crashed) {
      setState('over');
      setBest((b) => Math.max(b, score));
      return;
    }
    const ate = head[0] === food[0] && head[1] === food[1];
    const next = [head, ...(ate ? snake : snake.slice(0, -1))];
    setSnake(next);
    if (ate) setFood(placeFood(next));
  }, [snake, food, score]);

  useEffect(() => {
    if (state !== 'running') return;
    const id = setInterval(step, 120);
    return () => clearInterval(id);
  }, [state, step]);

  useEffect(() => localStorage.setItem('snake-best', String(best)), [best]);

  useEffect(() => {
    const onKey = (e) => {
      if (!TURNS[e.key]) return;
      e.preventDefault();
      heading.current = TURNS[e.key];
    };
    window.addEventListener('keydown', onKey);
    return () => window.removeEventListener('keydown', onKey);
  }, []);

  useEffect(() => {
    const canvas = canvasRef.current;
    const ctx = canvas.getContext('2d');
    const sky = ctx.createLinearGradient(0, 0, 0, canvas.height);
    sky.addColorStop(0, '#0f172a');
    sky.addColorStop(1, '#1e293b');
    ctx.fillStyle = sky;
    ctx.fillRect(0, 0, canvas.width, canvas.height);
    snake.forEach(([x, y], i) => {
      ctx.fillStyle = `hsl(140, 70%, ${55 - i}%)`;
      ctx.beginPath();
      ctx.roundRect(x * SIZE, y * SIZE, SIZE - 2, SIZE - 2, 4);
      ctx.fill();
    });
    ctx.beginPath();
    ctx.arc(food[0] * SIZE + 9, food[1] * SIZE + 9, 8, 0, Math.PI * 2);
    ctx.fill();
    if (state === 'over') {
      ctx.font = 'bold 32px sans-serif';
      ctx.fillText('Game over', (canvas.width - ctx.measureText('Game over').width) / 2, 200);
    }
  }, [snake, food, state]);

  const restart = () => {
    heading.current = [1, 0];
    setSnake(START);
    setState('running');
  };

  return (
    <div className="flex min-h-screen flex-col items-center gap-4 bg-slate-900 p-6 text-white">
      <div className="flex gap-8 text-xl">
        <span>Score {score}</span>
        <span className="flex items-center gap-2"><Trophy size={18} /> {best}</span>
      </div>
      <canvas ref={canvasRef} width={CELLS * SIZE} height={CELLS * SIZE} className="rounded-lg" />
      <div className="flex gap-2">
        <button onClick={() => setState(state === 'running' ? 'paused' : 'running')}>{state === 'running' ? <Pause /> : <Play />}</button>
        <button onClick={restart}><RotateCcw /></button>
      </div>
    </div>
  );
}
