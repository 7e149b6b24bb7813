import type { ComponentProps } from "react";

const loaderProps = ["loader", "quality", "priority", "preload", "placeholder", "blurDataURL", "unoptimized", "layout", "objectFit", "objectPosition"];
const filling = { position: "absolute", inset: 0, width: "100%", height: "100%" } as const;

/** next/image without an optimiser: a plain image. */
export default function Image({ src, fill, style, ...props }: Omit<ComponentProps<"img">, "src"> & { src: string | { src: string }; fill?: boolean }) {
  const rest = Object.fromEntries(Object.entries(props).filter(([name]) => !loaderProps.includes(name)));
  return <img src={typeof src === "object" ? src?.src : src} style={fill ? { ...filling, ...style } : style} {...rest} />;
}
