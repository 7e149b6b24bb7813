import { Cell, DonutChart, Pie } from "recharts";

const spending = [
  { name: "Rent", value: 1200, color: "#0ea5e9" },
  { name: "Food", value: 430, color: "#84cc16" },
];

export default function BudgetDonut() {
  return (
    <DonutChart width={300} height={300}>
      <Pie data={spending} dataKey="value" innerRadius={60}>
        {spending.map((s) => <Cell key={s.name} fill={s.color} />)}
      </Pie>
    </DonutChart>
  );
}
