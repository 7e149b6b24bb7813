// Recharts' helpers that run for every tick and every shape.

/** Makes a function that copies the props whose names pass `test`, which it asks once for a name. */
export function tunedPicker(test: (name: string) => boolean): (props: unknown) => object {
  const passes: Record<string, boolean | undefined> = Object.create(null);
  let known = 0;
  // A row of data is spread into props, so there is no end to the names.
  const learn = (name: string) => (++known < 4000 ? (passes[name] = test(name)) : test(name));
  return (props) => {
    const picked: Record<string, unknown> = {};
    if (props == null) return picked;
    const names = Object.keys(props);
    for (let i = 0, count = names.length; i < count; i++) {
      const name = names[i];
      if (passes[name] ?? learn(name)) picked[name] = (props as typeof picked)[name];
    }
    return picked;
  };
}

/** How many digits a number has before its point, or undefined if it is so near a power of ten that rounding could tell. */
export function tunedDigitCount(value: number): number | undefined {
  const log = Math.log10(Math.abs(value));
  return Math.abs(log - Math.round(log)) > 1e-9 ? Math.floor(log) + 1 : undefined;
}
