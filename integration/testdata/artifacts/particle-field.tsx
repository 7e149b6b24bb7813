import React, { useEffect, useRef } from 'react';

class Particle {
  x = Math.random() * 600;
  y = Math.random() * 400;
  vx = Math.random() - 0.5;
  vy = Math.random() - 0.5;

  move() {
    this.x = (this.x + this.vx + 600) % 600;
    this.y = (this.y + this.vy + 400) % 400;
  }

  draw(ctx: CanvasRenderingContext2D) {
    ctx.beginPath();
    ctx.circle(this.x, this.y, 2);
    ctx.fill();
  }
}

export default function ParticleField() {
  const ref = useRef<HTMLCanvasElement>(null);

  useEffect(() => {
    const ctx = ref.current!.getContext('2d')!;
    const particles = Array.from({ length: 40 }, () => new Particle());
    let frame = requestAnimationFrame(function tick() {
      ctx.clearRect(0, 0, 600, 400);
      for (const p of particles) {
        p.move();
        p.draw(ctx);
      }
      frame = requestAnimationFrame(tick);
    });
    return () => cancelAnimationFrame(frame);
  }, []);

  return <canvas ref={ref} width={600} height={400} />;
}
