import React from 'react';
import { ResponsiveContainer, LineChart, Line, XAxis, YAxis } from 'recharts';

const closes = [
  { date: '2025-03-03', price: 181.2 },
  { date: '2025-03-04', price: 184.9 },
  { date: '2025-03-05', price: 179.4 },
];

export default function StockHistory() {
  return (
    <ResponsiveContainer width="100%" height={300}>
      <LineChart data={closes}>
        <XAxis dataKey="date" tickFormatter={(date) => date.toLocaleDateString()} />
        <YAxis domain={['auto', 'auto']} />
        <Line dataKey="price" />
      </LineChart>
    </ResponsiveContainer>
  );
}
