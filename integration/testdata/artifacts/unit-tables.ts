export const lengths = { metre: 1, foot: 0.3048, mile: 1609.344 };

export function convert(value: number, from: keyof typeof lengths, to: keyof typeof lengths): number {
  return (value * lengths[from]) / lengths[to];
}
