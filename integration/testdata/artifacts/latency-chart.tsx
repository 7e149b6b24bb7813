import { Line, LineChart, ResponsiveContainer, XAxis, YAxis } from "recharts";
import { ChartTooltip, ChartTooltipContent } from "@/components/ui/chart";

const samples = [112, 98, 143, 131, 240, 120].map((ms, i) => ({ hour: `${i + 9}:00`, ms }));

export default function LatencyChart() {
  return (
    <div className="h-72 w-full">
      <ResponsiveContainer width="100%" height={280}>
        <LineChart data={samples}>
          <XAxis dataKey="hour" />
          <YAxis unit="ms" />
          <ChartTooltip content={<ChartTooltipContent />} />
          <Line dataKey="ms" stroke="#2563eb" />
        </LineChart>
      </ResponsiveContainer>
    </div>
  );
}
