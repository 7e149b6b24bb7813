export const viewport = { width: 1024, height: 768 };

/** Answers a media query for a light desktop screen whose user prefers reduced motion, which spares charts their animation. */
export function matchesMedia(query: string): boolean {
  return query.split(",").some((part) => {
    const features = [...part.matchAll(/\(\s*([\w-]+)\s*(?::\s*([^)]*?))?\s*\)/g)];
    const holds = !/\bprint\b/.test(part) && features.every(([, name, value = ""]) => {
      const bound = /^(min|max)-(width|height)$/.exec(name);
      if (!bound) return value ? /^(light|reduce|hover|fine|landscape)$/.test(value) : name === "prefers-reduced-motion";
      const pixels = parseFloat(value) * (value.endsWith("em") ? 16 : 1);
      return bound[1] === "min" ? viewport[bound[2] as keyof typeof viewport] >= pixels : viewport[bound[2] as keyof typeof viewport] <= pixels;
    });
    return holds !== /^\s*not\b/.test(part);
  });
}
