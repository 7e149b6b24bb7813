import { useEffect, useRef, useState } from 'react';
import { PenLine } from 'lucide-react';

export default function SignaturePad() {
  const canvasRef = useRef(null);
  const [signing, setSigning] = useState(false);

  useEffect(() => {
    const ctx = canvasRef.current.getContext('2d');
    ctx.lineWidth = 2;
    ctx.lineCap = 'round';
  }, []);

  return signing ? (
    <canvas ref={canvasRef} width={400} height={150} className="border" />
  ) : (
    <button onClick={() => setSigning(true)}><PenLine /> Sign here</button>
  );
}
