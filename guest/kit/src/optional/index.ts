// The packages that few artifacts import. The image holds them compiled, and each is evaluated when it is first imported.
// They find React and three in the table of modules: see bundle.Optional.
// Nothing here may import a file of ours that has state, since this bundle would get a copy of it.
import { blankIconSets, iconSets } from "./icons";

declare const __addLazyModules: (modules: Record<string, () => object>) => void;
declare const __addStandIns: typeof __addLazyModules;
declare const require: (specifier: string) => object;

const commonJS = (exports: object) => ({ ...exports, default: exports });
const dragAndDrop = () => require("@hello-pangea/dnd");
const orbit = () => require("three/examples/jsm/controls/OrbitControls.js");

__addStandIns(blankIconSets);

__addLazyModules({
  ...iconSets,
  "@dnd-kit/core": () => require("@dnd-kit/core"),
  "@dnd-kit/modifiers": () => require("@dnd-kit/modifiers"),
  "@dnd-kit/sortable": () => require("@dnd-kit/sortable"),
  "@dnd-kit/utilities": () => require("@dnd-kit/utilities"),
  "@emotion/react": () => require("@emotion/react"),
  "@emotion/styled": () => require("@emotion/styled"),
  "@headlessui/react": () => require("@headlessui/react"),
  "@hello-pangea/dnd": dragAndDrop,
  "@heroicons/react/20/solid": () => require("@heroicons/react/20/solid"),
  "@heroicons/react/24/outline": () => require("@heroicons/react/24/outline"),
  "@heroicons/react/24/solid": () => require("@heroicons/react/24/solid"),
  "@mui/material": () => require("@mui/material"),
  "@radix-ui/react-icons": () => require("@radix-ui/react-icons"),
  "@react-spring/web": () => require("@react-spring/web"),
  "@react-three/fiber": () => require("@react-three/fiber"),
  "@tanstack/react-table": () => require("@tanstack/react-table"),
  "@xyflow/react": () => require("@xyflow/react"),
  axios: () => require("axios"),
  "cannon-es": () => require("cannon-es"),
  "canvas-confetti": () => require("canvas-confetti"),
  "chart.js": () => require("chart.js"),
  "chart.js/auto": () => require("chart.js/auto"),
  "chartjs-adapter-date-fns": () => require("chartjs-adapter-date-fns"),
  "chartjs-plugin-annotation": () => require("chartjs-plugin-annotation"),
  "chartjs-plugin-datalabels": () => require("chartjs-plugin-datalabels"),
  "chess.js": () => require("chess.js"),
  classnames: () => commonJS(require("classnames")),
  "d3-sankey": () => require("d3-sankey"),
  "date-fns/locale": () => require("./locales"),
  dayjs: () => commonJS(require("dayjs")),
  "embla-carousel-autoplay": () => require("embla-carousel-autoplay"),
  immer: () => require("immer"),
  nanoid: () => require("nanoid"),
  "prop-types": () => commonJS(require("prop-types")),
  qrcode: () => commonJS(require("qrcode")),
  "qrcode.react": () => require("qrcode.react"),
  "react-beautiful-dnd": dragAndDrop,
  "react-chartjs-2": () => require("react-chartjs-2"),
  "react-confetti": () => require("react-confetti"),
  "react-countup": () => require("react-countup"),
  "react-dropzone": () => require("react-dropzone"),
  "react-helmet-async": () => require("react-helmet-async"),
  "react-hot-toast": () => require("react-hot-toast"),
  "react-intersection-observer": () => require("react-intersection-observer"),
  "react-markdown": () => require("react-markdown"),
  "react-qr-code": () => require("react-qr-code"),
  "react-toastify": () => require("react-toastify"),
  "rehype-katex": () => require("rehype-katex"),
  "rehype-raw": () => require("rehype-raw"),
  "remark-gfm": () => require("remark-gfm"),
  "remark-math": () => require("remark-math"),
  "simplex-noise": () => require("simplex-noise"),
  "styled-components": () => require("styled-components"),
  swr: () => require("swr"),
  "three/addons/controls/OrbitControls": orbit,
  "three/examples/jsm/controls/OrbitControls": orbit,
  tone: () => require("tone"),
  uuid: () => require("uuid"),
  yup: () => require("yup"),
  zustand: () => require("zustand"),
  "zustand/middleware": () => require("zustand/middleware"),
});
