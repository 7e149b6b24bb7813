import React, { useState } from 'react';
import { createRoot } from 'react-dom/client';

const LINES = [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];

function App() {
  const [board, setBoard] = useState(Array(9).fill(null));
  const turn = board.filter(Boolean).length % 2 ? 'O' : 'X';
  const line = LINES.find(([a, b, c]) => board[a] && board[a] === board[b] && board[a] === board[c]);

  return (
    <div className="p-8">
      <p>{line ? `${board[line[0]]} wins` : `${turn} to play`}</p>
      <div className="grid w-48 grid-cols-3">
        {board.map((mark, i) => (
          <button key={i} className="h-16 border text-2xl" disabled={!!mark || !!line} onClick={() => setBoard(board.with(i, turn))}>{mark}</button>
        ))}
      </div>
    </div>
  );
}

createRoot(document.getElementById('root')).render(<React.StrictMode><App /></React.StrictMode>);
