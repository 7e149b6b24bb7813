// Lets a component import the libraries that the kit holds as scripts, so that it needs no second copy of them.
import { lazyModules } from "../modules";
import { scriptAsModule } from "./libraries";
import table from "./scripts.json";

const names = `@tweenjs/tween.js animejs aos chroma-js crypto-js diff dompurify echarts flatpickr gsap howler htm jquery js-yaml jspdf jspdf-autotable jszip katex leaflet
  luxon markdown-it marked matter-js moment p5 qrcode-generator sortablejs sweetalert2 topojson-client typed.js`;

const filesOf = (name: string) => Object.keys((table as Record<string, object>)[name]);
const offer = (specifier: string, name: string, file = filesOf(name)[0]) => lazyModules.set(specifier, () => scriptAsModule(name, file));

for (const name of names.split(/\s+/)) offer(name, name);
offer("highlight.js", "@highlightjs/cdn-assets");
for (const file of filesOf("gsap").slice(1)) for (const folder of ["gsap/", "gsap/dist/"]) offer(folder + file.replace(/^dist\/|\.min\.js$/g, ""), "gsap", file);
for (const file of filesOf("dayjs").slice(1)) offer("dayjs/" + file.replace(/\.js$/, ""), "dayjs", file);
