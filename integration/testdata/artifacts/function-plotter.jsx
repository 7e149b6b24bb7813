import React, { useMemo, useState } from 'react';
import * as math from 'mathjs';
import { LineChart, Line, XAxis, YAxis, ReferenceLine } from 'recharts';
import { Alert, AlertDescription, AlertTitle } from '@/components/ui/alert';
import { AlertCircle } from 'lucide-react';

export default function FunctionPlotter() {
  const [formula, setFormula] = useState('sin(x) * x^2');

  const plot = useMemo(() => {
    try {
      const f = math.compile(formula);
      const points = Array.from({ length: 25 }, (_, i) => ({ x: i / 2 - 6, y: f.evaluate({ x: i / 2 - 6 }) }));
      return { points, slope: math.derivative(formula, 'x').toString() };
    } catch (error) {
      return { error: error.message };
    }
  }, [formula]);

  return (
    <div className="space-y-4 p-6">
      <input className="w-full rounded border p-2 font-mono" value={formula} onChange={(e) => setFormula(e.target.value)} />
      {plot.error ? (
        <Alert variant="destructive">
          <AlertCircle className="h-4 w-4" />
          <AlertTitle>That formula can't be drawn</AlertTitle>
          <AlertDescription>{plot.error}</AlertDescription>
        </Alert>
      ) : (
        <>
          <p>f′(x) = {plot.slope}, and π is about {math.round(math.pi, 4)}</p>
          <LineChart width={600} height={300} data={plot.points}>
            <XAxis dataKey="x" type="number" />
            <YAxis />
            <ReferenceLine y={0} stroke="#999" />
            <Line dataKey="y" dot={false} isAnimationActive={false} />
          </LineChart>
        </>
      )}
    </div>
  );
}
