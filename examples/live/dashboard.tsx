// supervisor preview examples/live/dashboard.tsx
import { useMemo, useState } from "react";
import { TrendingUp } from "lucide-react";
import { Area, AreaChart, CartesianGrid, ResponsiveContainer, Tooltip, XAxis, YAxis } from "recharts";
import { Button } from "@/components/ui/button";
import { Card, CardContent, CardHeader, CardTitle } from "@/components/ui/card";

declare function emit(name: string, data?: unknown): void;

const ranges = [14, 30, 60];

function orders(days: number) {
  return Array.from({ length: days }, (_, i) => ({ day: i + 1, orders: Math.round(90 + 1.4 * i + 24 * Math.sin(i / 2.2)) }));
}

export default function Dashboard({ title = "Orders" }) {
  const [days, setDays] = useState(60);
  const data = useMemo(() => orders(days), [days]);
  const total = data.reduce((sum, row) => sum + row.orders, 0);

  function choose(range: number) {
    setDays(range);
    emit("range", { days: range });
  }

  return (
    <div className="min-h-screen bg-slate-50 p-6">
      <Card>
        <CardHeader>
          <div className="flex items-center gap-2">
            <TrendingUp className="size-5 text-blue-600" />
            <CardTitle className="mr-auto">{title}</CardTitle>
            {ranges.map((range) => (
              <Button key={range} size="sm" variant={range === days ? "default" : "outline"} onClick={() => choose(range)}>
                {range} days
              </Button>
            ))}
          </div>
          <output className="text-3xl font-semibold">{total.toLocaleString()}</output>
        </CardHeader>
        <CardContent>
          <ResponsiveContainer width="100%" height={220}>
            <AreaChart data={data}>
              <defs>
                <linearGradient id="fade" x1="0" y1="0" x2="0" y2="1">
                  <stop offset="0%" stopColor="#2563eb" stopOpacity={0.35} />
                  <stop offset="100%" stopColor="#2563eb" stopOpacity={0} />
                </linearGradient>
              </defs>
              <CartesianGrid vertical={false} stroke="#e2e8f0" />
              <XAxis dataKey="day" fontSize={12} minTickGap={24} />
              <YAxis fontSize={12} width={32} />
              <Tooltip />
              <Area dataKey="orders" type="monotone" stroke="#2563eb" strokeWidth={2} fill="url(#fade)" />
            </AreaChart>
          </ResponsiveContainer>
        </CardContent>
      </Card>
    </div>
  );
}
