import React, { useMemo, useState } from 'react';
import { Card, CardHeader, CardTitle, CardContent } from '@/components/ui/card.jsx';
import { Slider } from '@/components/ui/slider.jsx';
import { Separator } from '@/components/ui/separator';
import { ToggleGroup, ToggleGroupItem } from '@/components/ui/toggle-group';
import { Tooltip, TooltipContent, TooltipTrigger } from '@/components/ui/tooltip';
import { Info } from 'lucide-react';
import { useAnalytics } from '../hooks/useAnalytics';
import './mortgage.css';

const usd = (n) => n.toLocaleString('en-US', { style: 'currency', currency: 'USD', maximumFractionDigits: 0 });

const MortgageCalculator = () => {
  const [price, setPrice] = useState([420000]);
  const [rate, setRate] = useState([6.25]);
  const [years, setYears] = useState('30');

  const payment = useMemo(() => {
    const r = rate[0] / 1200;
    return (price[0] * 0.8 * r) / (1 - (1 + r) ** (-12 * Number(years)));
  }, [price, rate, years]);

  return (
    <Card className="mx-auto mt-10 max-w-md">
      <CardHeader>
        <CardTitle>Mortgage calculator</CardTitle>
      </CardHeader>
      <CardContent className="space-y-5">
        <p>Price: {usd(price[0])}</p>
        <Slider value={price} onValueChange={setPrice} min={50000} max={1500000} step={5000} />
        <p>Rate: {rate[0].toFixed(2)}%</p>
        <Slider value={rate} onValueChange={setRate} min={1} max={12} step={0.05} />
        <ToggleGroup type="single" variant="outline" value={years} onValueChange={(v) => v && setYears(v)}>
          {['15', '20', '30'].map((y) => (
            <ToggleGroupItem key={y} value={y}>{y} years</ToggleGroupItem>
          ))}
        </ToggleGroup>
        <Separator />
        <div className="flex items-center gap-2 text-3xl font-bold">
          {usd(payment)} a month
          <Tooltip>
            <TooltipTrigger><Info size={16} /></TooltipTrigger>
            <TooltipContent>Assumes 20% down.</TooltipContent>
          </Tooltip>
        </div>
      </CardContent>
    </Card>
  );
};

export default MortgageCalculator;
