import React from 'react';
import { Sun, CloudRainy, Wind } from 'lucide-react';

const forecast = [
  { day: 'Today', icon: Sun, high: 24 },
  { day: 'Friday', icon: CloudRainy, high: 17 },
  { day: 'Saturday', icon: Wind, high: 19 },
];

export default function WeatherCard() {
  return (
    <div className="flex gap-6 rounded-2xl bg-sky-100 p-6">
      {forecast.map(({ day, icon: Icon, high }) => (
        <div key={day} className="text-center"><Icon /> {day} {high}°</div>
      ))}
    </div>
  );
}
