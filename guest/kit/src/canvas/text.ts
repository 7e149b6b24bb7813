// Fonts, and the size of text without them: widths are those of Arial and its twins, in hundredths of an em.

/** From the space to the tilde. */
const widths = [
  28, 28, 35, 56, 56, 89, 67, 19, 33, 33, 39, 58, 28, 33, 28, 28, 56, 56, 56, 56, 56, 56, 56, 56, 56, 56, 28, 28, 58, 58, 58, 56,
  101, 67, 67, 72, 72, 67, 61, 78, 72, 28, 50, 67, 56, 83, 72, 78, 67, 78, 72, 67, 61, 72, 67, 94, 67, 67, 61, 28, 28, 28, 47, 56,
  33, 56, 56, 50, 56, 56, 28, 56, 56, 22, 22, 50, 22, 83, 56, 56, 56, 56, 33, 50, 28, 56, 50, 72, 50, 50, 50, 33, 26, 33, 58,
];
const units: Record<string, number> = { px: 1, pt: 4 / 3, em: 16, rem: 16, "%": 0.16 };

export interface Font {
  /** With its size in pixels, and no line height. */
  css: string;
  size: number;
  mono: boolean;
  /** Its width beside Arial's. */
  scale: number;
}

const fonts = new Map<string, Font | undefined>();

/** Gives undefined for what a browser would ignore. */
export function fontOf(given: string): Font | undefined {
  if (fonts.has(given)) return fonts.get(given);
  if (fonts.size > 500) fonts.clear();
  const match = /^((?:\S+ )*?)(\d*\.?\d+)(px|pt|r?em|%)(?: ?\/ ?\S+)? (.+)$/.exec(given.trim().replace(/\s+/g, " "));
  let font: Font | undefined;
  if (match) {
    const [, style, number, unit, families] = match;
    const size = Math.round(Number(number) * units[unit] * 100) / 100;
    const scale = (/bold|[6-9]00/.test(style) ? 1.07 : 1) * (/^["']?(serif|times)/i.test(families) ? 0.9 : 1);
    font = { css: `${style}${size}px ${families}`, size, mono: /mono|courier|consolas|menlo/i.test(families), scale };
  }
  fonts.set(given, font);
  return font;
}

function advance(unit: number, { mono, scale }: Font): number {
  // Joiners, accents, variation selectors and the second half of a pair.
  if (unit === 0x200d || (unit >= 0x300 && unit < 0x370) || (unit >= 0xdc00 && unit < 0xe000) || unit >> 4 === 0xfe0) return 0;
  if (unit >= 0x2600) return unit >= 0xd800 && unit < 0xdc00 ? 125 : 100;
  return mono ? 60 : (widths[unit - 32] ?? 58) * scale;
}

export function measure(text: string, font: Font, { textAlign, textBaseline, letterSpacing }: Record<string, unknown>): object {
  const { size } = font;
  let width = 0;
  for (let i = 0; i < text.length; i++) width += advance(text.charCodeAt(i), font);
  width = (width * size) / 100 + text.length * (parseFloat(`${letterSpacing}`) || 0) * (`${letterSpacing}`.endsWith("em") ? size : 1);
  const left = textAlign === "center" ? width / 2 : textAlign === "right" || textAlign === "end" ? width : 0;
  const drop = size * (({ top: 0.8, hanging: 0.72, middle: 0.3, bottom: -0.2, ideographic: -0.2 } as Record<string, number>)[`${textBaseline}`] ?? 0);
  return {
    ...{ width, actualBoundingBoxLeft: left, actualBoundingBoxRight: width - left },
    ...{ actualBoundingBoxAscent: size * 0.72 - drop, actualBoundingBoxDescent: (/[gjpqy,;()]/.test(text) ? size * 0.21 : 0) + drop },
    ...{ fontBoundingBoxAscent: size * 0.91 - drop, fontBoundingBoxDescent: size * 0.21 + drop },
  };
}
