// Chrome reads a date out of nearly any text with a number in it: "Jan 15" and "Week 3" are both in 2001.
const months = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const isDay = (n: number) => n >= 1 && n <= 31;

/** The time that Chrome gives a text which is in no standard form; or undefined, if it has a zone or other parts not read here. */
export function laxDate(text: string): number | undefined {
  let time = 0;
  const rest = text.toLowerCase().replace(/(?<=^|[ ,])(\d\d?):(\d\d)(?::(\d\d))?(?: ([ap])m)?$/, (_, hours, minutes, seconds = 0, half) => {
    const valid = Number(hours) <= (half ? 12 : 23) && minutes < 60 && seconds < 60;
    time = valid ? Date.UTC(1970, 0, 1, half ? (hours % 12) + (half === "p" ? 12 : 0) : hours, minutes, seconds) : NaN;
    return "0:";
  });
  const timed = rest !== text.toLowerCase();
  const date = timed ? rest.slice(0, -2) : rest;
  if (/[^a-z\d ,/-]|(?<![a-z])([ap]m|[tz]|utc?|gmt|[ecmp][sd]t)(?![a-z])|(^|[^a-z\d])-|\d{5}|^\d{4}-/.test(date) || /24:00/.test(text)) return undefined;
  const numbers: number[] = [];
  let named = 0;
  for (const [, digits, word, joined] of date.matchAll(/(\d+)|([a-z]+)(?=(\d|-)?)/g)) {
    const month = word ? months.indexOf(word.slice(0, 3)) + 1 : 0;
    if (digits) numbers.push(Number(digits));
    else if (month) named = month;
    // Other words may only come first, and apart.
    else if (numbers.length > 0 || /\d/.test(joined ?? "")) return NaN;
  }
  if (numbers.length === 0 || numbers.length > 3) return NaN;
  const [a, b = 1, c = 1] = numbers;
  const [year, month, day] = named ? (isDay(a) ? [b, named, a] : [a, named, b]) : isDay(a) ? [c, a, b] : [a, b, c];
  if (month < 1 || month > 12 || !isDay(day)) return NaN;
  return Date.UTC(year + (year < 50 ? 2000 : year < 100 ? 1900 : 0), month - 1, day) + time;
}
