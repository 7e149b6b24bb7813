import { Clock, MapPin } from 'lucide-react';

const events = [
  { title: 'Doors open', when: new Date(2025, 4, 17, 9), place: { room: 'Foyer', floor: 0 } },
  { title: 'Keynote', when: new Date(2025, 4, 17, 10), place: { room: 'Hall A', floor: 1 } },
];

export default function EventTimeline() {
  return (
    <ol className="space-y-4 border-l p-6">
      {events.map((event) => (
        <li key={event.title}>
          <h3 className="font-semibold">{event.title}</h3>
          <p><Clock size={12} /> {event.when.toLocaleTimeString()}</p>
          <p><MapPin size={12} /> {event.place}</p>
        </li>
      ))}
    </ol>
  );
}
