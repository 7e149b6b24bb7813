import { useState } from "react";
import { Bar, BarChart, Tooltip, XAxis } from "recharts";

const regions = [
  { name: "North", sales: 420, lead: { team: "Alpha" } },
  { name: "South", sales: 310, lead: { team: "Beta" } },
  { name: "West", sales: 515, lead: { team: "Gamma" } },
];

function Tip({ active, payload }) {
  if (!active || !payload?.length) return null;
  return <div className="bg-white p-2">{payload[0].payload.lead.team}: {payload[0].value.toLocaleString()}</div>;
}

export default function RegionSales() {
  const [hovered, setHovered] = useState(null);
  const [descending, setDescending] = useState(false);
  const rows = descending ? [...regions].sort((a, b) => b.sales - a.sales) : regions;
  const total = regions.reduce((sum, region) => sum + region.sales, 0);
  return (
    <div className="p-4">
      <BarChart width={400} height={200} data={regions}>
        <XAxis dataKey="name" />
        <Tooltip content={<Tip />} />
        <Bar dataKey="sales" isAnimationActive={false} />
      </BarChart>
      <h2 className="cursor-pointer" onClick={() => setDescending(!descending)}>Sales of {`${total}`} units</h2>
      {rows.map((region) => (
        <p key={region.name} onMouseEnter={() => setHovered(region)} onMouseLeave={() => setHovered(null)}>{region.name}</p>
      ))}
      {hovered && <p>{hovered.lead.team} has {((hovered.sales / total) * 100).toFixed(1)}%</p>}
    </div>
  );
}
