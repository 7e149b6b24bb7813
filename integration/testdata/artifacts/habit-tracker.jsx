import React, { useState } from 'react';
import { Flame } from 'lucide-react';

const DAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri'];
const [done, setDone] = useState({});

export default function HabitTracker() {
  return (
    <div className="flex gap-2 p-6">
      {DAYS.map((day) => (
        <button key={day} onClick={() => setDone({ ...done, [day]: !done[day] })}>{done[day] ? <Flame /> : day}</button>
      ))}
    </div>
  );
}
