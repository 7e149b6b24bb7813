import { useState } from "react";

const questions = [
  { country: "Peru", options: ["Lima", "Quito", "La Paz"], answer: 0 },
  { country: "Kenya", options: ["Kampala", "Nairobi", "Accra"], answer: 1 },
  { country: "Norway", options: ["Bergen", "Malmo", "Oslo"], answer: 2 },
  { country: "Nepal", options: ["Kathmandu", "Thimphu", "Dhaka"], answer: 0 },
  { country: "Canada", options: ["Toronto", "Ottawa", "Calgary"], answer: 1 },
];

function Results({ answers, onRestart }) {
  const score = answers.filter((answer) => answer.correct).length;
  return (
    <div>
      <h2>You scored {Math.round((score / answers.length) * 100)}%</h2>
      <button onClick={() => onRestart()}>Play again</button>
    </div>
  );
}

export default function Quiz() {
  const [index, setIndex] = useState(0);
  const [picked, setPicked] = useState(null);
  const [answers, setAnswers] = useState([]);
  const restart = () => {
    setIndex(0);
    setAnswers([]);
  };
  if (index >= questions.length) return <Results answers={answers} onRestart={restart} />;
  const question = questions[index];
  const advance = () => {
    setAnswers([...answers, { choice: question.options[picked].trim(), correct: picked === question.answer }]);
    setPicked(null);
    setIndex(index + 1);
  };
  return (
    <div className="p-6">
      <h1>What is the capital of {question.country}?</h1>
      {question.options.map((option, i) => (
        <button key={i} disabled={picked !== null} onClick={() => setPicked(i)} className={picked === i ? "bg-blue-200" : "bg-white"}>{option}</button>
      ))}
      <button disabled={picked === null} onClick={advance}>Next</button>
    </div>
  );
}
