// What a person might put in a field.
import { accepts } from "../browser/forms";

export type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

export function isField(element: Element): element is Field {
  const tag = element.localName;
  return tag === "input" ? !/^(button|submit|reset|image|checkbox|radio)$/.test((element as Field).type) : tag === "textarea" || tag === "select";
}

const byType: Record<string, string> = {
  email: "test@example.com", url: "https://example.com", tel: "5550100123", password: "Test-password-1", color: "#336699",
  date: "2025-01-20", time: "13:30", "datetime-local": "2025-01-20T13:30", month: "2025-02", week: "2025-W04",
};

/** What a plain text field seems to ask for, by the words around it. */
const byHint: [RegExp, string][] = [
  [/search|filter/i, "test"],
  [/e-?mail|@/i, byType.email],
  [/\burl\b|https?:|website/i, byType.url],
  [/phone/i, byType.tel],
  [/yyyy|\bdate\b/i, byType.date],
  [/json/i, '{"test": 1}'],
  [/numeric|decimal|amount|price|cost|total|quantity|qty|number|weight|height|salary|income|budget|\b(age|rate|bill|value|count)\b|[$€£%]|(^|\|)(e\.g\.,? )?[\d.,]+(\||$)/i, "12"],
];

function numbersFor(field: HTMLInputElement): string[] {
  const isRange = field.type === "range";
  const max = parseFloat(field.max || (isRange ? "100" : "Infinity"));
  const step = parseFloat(field.step) || 1;
  // With no bounds, a number near the one that is there is likelier to make sense.
  const low = parseFloat(field.min || (isRange ? "0" : field.value || String(Math.min(1, max))));
  const at = (steps: number) => String(Number((low + steps * step).toFixed(8)));
  const last = Math.floor((max - low) / step + 1e-9);
  return [at(Math.min(1, last)), at(0), at(Math.min(last, 1e6))];
}

function textsFor(field: HTMLInputElement): string[] {
  if (byType[field.type]) return [byType[field.type], field.min, field.max];
  if (/^-?[\d.,]+$/.test(field.value)) return [field.value === "12" ? "3" : "12"];
  if (/^#[\da-f]{6}$/i.test(field.value)) return [byType.color];
  const label = field.previousElementSibling?.localName === "label" ? field.previousElementSibling : field.closest("label");
  const hints = [...["inputmode", "placeholder", "name", "id", "aria-label"].map((name) => field.getAttribute(name)), label?.textContent].join("|");
  const text = byHint.find(([hint]) => hint.test(hints))?.[1] ?? "test";
  return [text.padEnd(Number(field.getAttribute("minlength")) || 0, text), "12345", "1234567890", "TEST", field.placeholder];
}

const enabled = (select: HTMLSelectElement) => [...select.options].filter((option) => !option.disabled && !option.hasAttribute("hidden")).map((option) => option.value);

/** A value for a field other than the one that it has, and one that it accepts if we can think of any. */
export function sampleFor(field: Field): string {
  if (field instanceof HTMLSelectElement) return enabled(field).find((value) => value && value !== field.value) ?? field.value;
  const input = field as HTMLInputElement;
  const isNumber = /^(number|range)$/.test(input.type);
  const most = isNumber || (byType[input.type] && !/^(email|url|tel|password)$/.test(input.type)) ? NaN : parseInt(input.getAttribute("maxlength") ?? "");
  const samples = (isNumber ? numbersFor(input) : textsFor(input)).filter(Boolean).map((text) => (most >= 0 ? text.slice(0, most) : text));
  return samples.find((text) => text !== input.value && accepts(input, text)) ?? samples[0];
}

/** The values to try besides the sample: a list's first options and its last, and a slider's ends. */
export function optionsToPick(field: Field): string[] {
  if (field.type === "range") return numbersFor(field as HTMLInputElement).slice(1);
  const values = field instanceof HTMLSelectElement ? enabled(field) : [];
  return values.filter((_, i) => i < 7 || i === values.length - 1);
}
