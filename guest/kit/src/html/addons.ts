// The addons of the current three. They are bundled with it, so that both have the same classes.
declare const __addLazyModules: (modules: Record<string, () => object>) => void;
declare const require: (specifier: string) => object;

const addons: Record<string, () => object> = {
  "controls/DragControls": () => require("three/addons/controls/DragControls.js"),
  "controls/FirstPersonControls": () => require("three/addons/controls/FirstPersonControls.js"),
  "controls/FlyControls": () => require("three/addons/controls/FlyControls.js"),
  "controls/MapControls": () => require("three/addons/controls/MapControls.js"),
  "controls/OrbitControls": () => require("three/addons/controls/OrbitControls.js"),
  "controls/PointerLockControls": () => require("three/addons/controls/PointerLockControls.js"),
  "controls/TrackballControls": () => require("three/addons/controls/TrackballControls.js"),
  "controls/TransformControls": () => require("three/addons/controls/TransformControls.js"),
  "environments/RoomEnvironment": () => require("three/addons/environments/RoomEnvironment.js"),
  "geometries/RoundedBoxGeometry": () => require("three/addons/geometries/RoundedBoxGeometry.js"),
  "geometries/TextGeometry": () => require("three/addons/geometries/TextGeometry.js"),
  "libs/lil-gui.module.min": () => require("three/addons/libs/lil-gui.module.min.js"),
  "libs/stats.module": () => require("three/addons/libs/stats.module.js"),
  "libs/tween.module": () => require("three/addons/libs/tween.module.js"),
  "lines/Line2": () => require("three/addons/lines/Line2.js"),
  "lines/LineGeometry": () => require("three/addons/lines/LineGeometry.js"),
  "lines/LineMaterial": () => require("three/addons/lines/LineMaterial.js"),
  "loaders/FontLoader": () => require("three/addons/loaders/FontLoader.js"),
  "loaders/GLTFLoader": () => require("three/addons/loaders/GLTFLoader.js"),
  "loaders/OBJLoader": () => require("three/addons/loaders/OBJLoader.js"),
  "math/ImprovedNoise": () => require("three/addons/math/ImprovedNoise.js"),
  "math/SimplexNoise": () => require("three/addons/math/SimplexNoise.js"),
  "objects/Lensflare": () => require("three/addons/objects/Lensflare.js"),
  "objects/Reflector": () => require("three/addons/objects/Reflector.js"),
  "objects/Sky": () => require("three/addons/objects/Sky.js"),
  "objects/Water": () => require("three/addons/objects/Water.js"),
  "postprocessing/AfterimagePass": () => require("three/addons/postprocessing/AfterimagePass.js"),
  "postprocessing/EffectComposer": () => require("three/addons/postprocessing/EffectComposer.js"),
  "postprocessing/OutputPass": () => require("three/addons/postprocessing/OutputPass.js"),
  "postprocessing/RenderPass": () => require("three/addons/postprocessing/RenderPass.js"),
  "postprocessing/ShaderPass": () => require("three/addons/postprocessing/ShaderPass.js"),
  "postprocessing/UnrealBloomPass": () => require("three/addons/postprocessing/UnrealBloomPass.js"),
  "renderers/CSS2DRenderer": () => require("three/addons/renderers/CSS2DRenderer.js"),
  "renderers/CSS3DRenderer": () => require("three/addons/renderers/CSS3DRenderer.js"),
  "shaders/FXAAShader": () => require("three/addons/shaders/FXAAShader.js"),
  "utils/BufferGeometryUtils": () => require("three/addons/utils/BufferGeometryUtils.js"),
};

for (const folder of ["three/addons/", "three/examples/jsm/"]) {
  __addLazyModules(Object.fromEntries(Object.entries(addons).map(([path, load]) => [folder + path, load])));
}

export {};
