import { Bar, BarChart, ResponsiveContainer, XAxis } from "recharts";

export default function Sales() {
  const [title, setTitle] = useState("");
  const [months, setMonths] = useState(2);
  const data = Array.from({ length: months }, (_, month) => ({ month, sum: month + title.length + 1 }));
  return (
    <div className="space-y-4 p-4">
      <input id="title" className="w-full border p-1" value={title} onChange={(event) => setTitle(event.target.value)} />
      <div className="flex items-center">
        <input id="months" type="range" className="grow" min={2} max={12} value={months} onChange={(event) => setMonths(+event.target.value)} />
        <output className="w-8 text-right">{months}</output>
      </div>
      <h1>{title}</h1>
      <ResponsiveContainer height={200}>
        <BarChart data={data}><XAxis dataKey="month" /><Bar dataKey="sum" fill="hsl(var(--chart-1))" /></BarChart>
      </ResponsiveContainer>
    </div>
  );
}
