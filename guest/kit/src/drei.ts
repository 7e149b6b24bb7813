// The commonest helpers of @react-three/drei. They keep their children in the scene, and add nothing of their own.
import { createElement, type ReactNode } from "react";
import { gaveMadeUp } from "./browser/madeup";

interface Props {
  children?: ReactNode;
  ref?: unknown;
  position?: unknown;
}

function noteRef(name: string, ref: unknown): void {
  if (ref) gaveMadeUp(`a ref to drei's ${name}, which is a stand-in here`);
}

const each = (names: string, make: (name: string) => (props: Props) => ReactNode) => Object.fromEntries(names.split(" ").map((name) => [name, make(name)]));

const holding = (tag: string) => (name: string) => ({ children, ref, position }: Props) => (noteRef(name, ref), createElement(tag, { ref, ...(position ? { position } : {}) }, children));

export const drei = {
  ...each("Billboard Bounds Center Float PresentationControls Stage", holding("group")),
  ...each("Box Circle Cone Cylinder Icosahedron Octahedron Plane Ring RoundedBox Sphere Torus TorusKnot", holding("mesh")),
  ...each("Cloud ContactShadows Environment Grid Html Line MeshDistortMaterial MeshWobbleMaterial OrbitControls OrthographicCamera PerspectiveCamera Sky Sparkles Stars Stats Text Text3D",
    (name) => ({ ref }) => (noteRef(name, ref), null)),
};
