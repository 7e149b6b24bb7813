// The packages that few artifacts import. The image holds them compiled, and each is evaluated when it is first imported.
// They find React and three in the table of modules: see bundle.Optional.
// Nothing here may import a file of ours that has state, since this bundle would get a copy of it.
import { iconSets } from "./icons";

declare const __addLazyModules: (modules: Record<string, () => object>) => void;
declare const require: (specifier: string) => object;

const commonJS = (exports: object) => ({ ...exports, default: exports });
const orbit = () => require("three/examples/jsm/controls/OrbitControls.js");

__addLazyModules({
  ...iconSets,
  "@dnd-kit/core": () => require("@dnd-kit/core"),
  "@dnd-kit/modifiers": () => require("@dnd-kit/modifiers"),
  "@dnd-kit/sortable": () => require("@dnd-kit/sortable"),
  "@dnd-kit/utilities": () => require("@dnd-kit/utilities"),
  "@headlessui/react": () => require("@headlessui/react"),
  "@heroicons/react/20/solid": () => require("@heroicons/react/20/solid"),
  "@heroicons/react/24/outline": () => require("@heroicons/react/24/outline"),
  "@heroicons/react/24/solid": () => require("@heroicons/react/24/solid"),
  "@radix-ui/react-icons": () => require("@radix-ui/react-icons"),
  "@react-three/fiber": () => require("@react-three/fiber"),
  "@tanstack/react-table": () => require("@tanstack/react-table"),
  axios: () => require("axios"),
  "canvas-confetti": () => require("canvas-confetti"),
  "chart.js": () => require("chart.js"),
  "chart.js/auto": () => require("chart.js/auto"),
  "date-fns/locale": () => require("./locales"),
  dayjs: () => commonJS(require("dayjs")),
  "embla-carousel-autoplay": () => require("embla-carousel-autoplay"),
  "prop-types": () => commonJS(require("prop-types")),
  "qrcode.react": () => require("qrcode.react"),
  "react-chartjs-2": () => require("react-chartjs-2"),
  "react-dropzone": () => require("react-dropzone"),
  "react-hot-toast": () => require("react-hot-toast"),
  "react-intersection-observer": () => require("react-intersection-observer"),
  "react-markdown": () => require("react-markdown"),
  "remark-gfm": () => require("remark-gfm"),
  "three/addons/controls/OrbitControls": orbit,
  "three/examples/jsm/controls/OrbitControls": orbit,
  tone: () => require("tone"),
  uuid: () => require("uuid"),
  zustand: () => require("zustand"),
  "zustand/middleware": () => require("zustand/middleware"),
});
