import React, { useEffect, useRef } from 'react';
import * as THREE from 'three';

export default function Globe() {
  const mount = useRef(null);

  useEffect(() => {
    const scene = new THREE.Scene();
    const camera = new THREE.PerspectiveCamera(60, 4 / 3, 0.1, 100);
    const renderer = new THREE.WebGLRenderer({ antialias: true });
    renderer.setSize(320, 240);
    mount.current.appendChild(renderer.domElement);
    scene.add(new THREE.Mesh(new THREE.SphereGeometry(1, 16, 16), new THREE.MeshBasicMaterial({ wireframe: true })));
    camera.position.z = 3;
    renderer.render(scene, camera);
    return () => renderer.dispose();
  }, []);

  return <div ref={mount} />;
}
