import React, { useState, useEffect, useCallback } from 'react';
import { Bomb, Flag, Smile, Frown, PartyPopper, Clock } from 'lucide-react';

const LEVELS = {
  easy: { rows: 8, cols: 8, mines: 10 },
  medium: { rows: 12, cols: 12, mines: 24 },
};

const INK = ['', 'text-blue-600', 'text-green-600', 'text-red-600', 'text-indigo-800', 'text-amber-800'];

const neighbours = (board, r, c) => {
  const found = [];
  for (let dr = -1; dr <= 1; dr++) {
    for (let dc = -1; dc <= 1; dc++) {
      if ((dr || dc) && board[r + dr]?.[c + dc]) found.push(board[r + dr][c + dc]);
    }
  }
  return found;
};

const createBoard = ({ rows, cols, mines }) => {
  const board = Array.from({ length: rows }, (_, r) =>
    Array.from({ length: cols }, (_, c) => ({ r, c, mine: false, open: false, flagged: false, near: 0 })),
  );
  for (let placed = 0; placed < mines; ) {
    const square = board[Math.floor(Math.random() * rows)][Math.floor(Math.random() * cols)];
    if (!square.mine) {
      square.mine = true;
      placed++;
    }
  }
  for (const square of board.flat()) {
    square.near = neighbours(board, square.r, square.c).filter((n) => n.mine).length;
  }
  return board;
};

const Square = React.memo(({ square, onOpen, onFlag }) => (
  <button
    className={`flex h-8 w-8 items-center justify-center border text-sm font-bold ${square.open ? 'bg-gray-100' : 'bg-gray-300'} ${INK[square.near] ?? ''}`}
    onClick={() => onOpen(square)}
    onContextMenu={(e) => {
      e.preventDefault();
      onFlag(square);
    }}
  >
    {square.open ? square.mine ? <Bomb size={16} /> : square.near || '' : square.flagged && <Flag size={14} />}
  </button>
));

function Minesweeper() {
  const [level, setLevel] = useState('easy');
  const [board, setBoard] = useState([]);
  const [seconds, setSeconds] = useState(0);

  const squares = board.flat();
  const lost = squares.some((s) => s.open && s.mine);
  const won = squares.length > 0 && !lost && squares.every((s) => s.open || s.mine);
  const playing = !lost && !won && squares.some((s) => s.open);

  const reset = useCallback(() => {
    setBoard(createBoard(LEVELS[level]));
    setSeconds(0);
  }, [level]);

  useEffect(reset, [reset]);

  useEffect(() => {
    if (!playing) return undefined;
    const id = window.setInterval(() => setSeconds((s) => s + 1), 1000);
    return () => window.clearInterval(id);
  }, [playing]);

  const open = ({ r, c }) => {
    if (lost || won || board[r][c].flagged) return;
    const next = board.map((row) => row.map((s) => ({ ...s })));
    const queue = [next[r][c]];
    while (queue.length) {
      const square = queue.pop();
      if (square.open) continue;
      square.open = true;
      if (!square.near && !square.mine) queue.push(...neighbours(next, square.r, square.c));
    }
    if (next[r][c].mine) navigator.vibrate?.(200);
    setBoard(next);
  };

  const flag = (square) => setBoard(board.map((row) => row.map((s) => (s === square ? { ...s, flagged: !s.flagged } : s))));

  return (
    <div className="inline-flex flex-col gap-3 p-6">
      <style>{`button:focus-visible { outline: 2px solid #2563eb; }`}</style>
      <div className="flex items-center justify-between">
        <select value={level} onChange={(e) => setLevel(e.target.value)}>
          {Object.keys(LEVELS).map((name) => <option key={name}>{name}</option>)}
        </select>
        <button onClick={reset} aria-label="New game">{lost ? <Frown /> : won ? <PartyPopper /> : <Smile />}</button>
        <span className="flex items-center gap-1"><Clock size={14} /> {String(seconds).padStart(3, '0')}</span>
      </div>
      <div className="grid" style={{ gridTemplateColumns: `repeat(${LEVELS[level].cols}, 2rem)` }}>
        {squares.map((square) => <Square key={`${square.r}-${square.c}`} square={square} onOpen={open} onFlag={flag} />)}
      </div>
    </div>
  );
}

export default Minesweeper;
