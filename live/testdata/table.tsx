const rows = Array.from({ length: 100 }, (_, id) => ({ id, score: (id * 37) % 100 }));

export default function Scores() {
  const [sign, setSign] = useState(0);
  return (
    <table>
      <thead>
        <tr><th>Row</th><th id="sort" onClick={() => setSign(sign > 0 ? -1 : 1)}>Score</th></tr>
      </thead>
      <tbody>
        {rows.toSorted((a, b) => sign * (a.score - b.score)).map((row) => (
          <tr key={row.id}><td>{row.id}</td><td>{row.score}</td></tr>
        ))}
      </tbody>
    </table>
  );
}
