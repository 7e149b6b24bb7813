import React, { useState } from 'react';

const question = { text: 'Which star is nearest the Sun?', options: ['Sirius', 'Proxima Centauri', 'Vega'], answer: 1 };

export default function StarQuiz() {
  const [picked, setPicked] = useState(null);
  return (
    <div className="space-y-2 p-6">
      <h2>{question.text}</h2>
      {question.options.map((option, i) => (
        <button key={option} onClick={setPicked(i)} className="block rounded border p-2">{option}</button>
      ))}
      {picked !== null && <p>{picked === question.answer ? 'Right!' : 'Try again.'}</p>}
    </div>
  );
}
