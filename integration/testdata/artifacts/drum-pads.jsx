import { useRef, useState } from 'react';
import * as Tone from 'tone';
import { Toggle } from '@/components/ui/toggle';
import { Volume2, VolumeX } from 'lucide-react';

const NOTES = ['C2', 'E2', 'G2', 'C3'];

export default function DrumPads() {
  const synth = useRef(null);
  const [muted, setMuted] = useState(false);

  const hit = async (note) => {
    if (muted) return;
    await Tone.start();
    synth.current ??= new Tone.MembraneSynth().toDestination();
    synth.current.triggerAttackRelease(note, '8n');
  };

  return (
    <div className="grid w-64 grid-cols-2 gap-3 p-6">
      {NOTES.map((note) => (
        <button key={note} onPointerDown={() => hit(note)} className="h-24 rounded-xl bg-fuchsia-500 text-white">{note}</button>
      ))}
      <Toggle pressed={muted} onPressedChange={setMuted}>{muted ? <VolumeX /> : <Volume2 />}</Toggle>
    </div>
  );
}
