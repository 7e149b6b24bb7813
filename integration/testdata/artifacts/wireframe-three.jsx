import { useEffect, useRef } from 'react';
import * as THREE from 'three';

export default function Wireframe() {
  const canvas = useRef(null);

  useEffect(() => {
    const ctx = canvas.current.getContext('2d');
    const camera = new THREE.PerspectiveCamera(50, 1, 0.1, 20);
    camera.position.z = 4;
    camera.updateMatrixWorld();
    const corners = new THREE.EdgesGeometry(new THREE.OctahedronGeometry(1.2)).attributes.position;
    let frame;
    const draw = (time) => {
      const turn = new THREE.Euler(time / 1700, time / 1100, 0);
      ctx.clearRect(0, 0, 400, 400);
      ctx.beginPath();
      for (let i = 0; i < corners.count; i++) {
        const p = new THREE.Vector3().fromBufferAttribute(corners, i).applyEuler(turn).project(camera);
        ctx[i % 2 ? 'lineTo' : 'moveTo'](200 + p.x * 200, 200 - p.y * 200);
      }
      ctx.stroke();
      frame = requestAnimationFrame(draw);
    };
    frame = requestAnimationFrame(draw);
    return () => cancelAnimationFrame(frame);
  }, []);

  return <canvas ref={canvas} width={400} height={400} />;
}
