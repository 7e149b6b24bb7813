// Large packages that artifacts import for a button that exports or uploads. Importing one is fine; using it is our lack.
import { lack } from "./browser/page";

const names = `@emailjs/browser @google/genai @google/generative-ai @tensorflow/tfjs docx file-saver html-to-image html2canvas html2pdf.js
  jspdf jspdf-autotable jszip mammoth pdf-lib plotly plotly.js plotly.js-dist plotly.js-dist-min tensorflow tesseract.js`;

function moduleOf(name: string): object {
  const used = () => lack(`The package "${name}"`);
  const member = new Proxy(function () {}, { apply: used, construct: used, get: used, set: used, has: used });
  return new Proxy({}, { has: () => true, get: () => member, ownKeys: used });
}

export const unusable = Object.fromEntries(names.split(/\s+/).map((name) => [name, moduleOf(name)]));
