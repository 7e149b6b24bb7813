import { useEffect, useState } from 'react';

const STEPS = [{ text: 'Checking memory' }, { text: 'Mounting disks' }, { text: 'Starting network' }];

export default function BootSequence() {
  const [lines, setLines] = useState([]);

  useEffect(() => {
    let i = 0;
    const id = setInterval(() => {
      const line = STEPS[i].text.toUpperCase();
      setLines((seen) => [...seen, line]);
      if (i++ > STEPS.length) clearInterval(id);
    }, 150);
    return () => clearInterval(id);
  }, []);

  return <pre className="bg-black p-6 text-green-400">{lines.join('\n')}</pre>;
}
