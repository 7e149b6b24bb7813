import useEmbla, { type UseEmblaCarouselType } from "embla-carousel-react";
import { ArrowLeft, ArrowRight } from "lucide-react";
import { createContext, useContext, useEffect, useReducer, type ComponentProps } from "react";
import { Button } from "./button";
import { cn } from "./utils";

type Api = UseEmblaCarouselType[1];
type Settings = Parameters<typeof useEmbla>;

const Context = createContext<{ frame: UseEmblaCarouselType[0]; api: Api; upright: boolean } | null>(null);

export function useCarousel() {
  const carousel = useContext(Context);
  if (!carousel) throw new Error("useCarousel must be used within a <Carousel />");
  return carousel;
}

interface Props extends ComponentProps<"div"> {
  opts?: Settings[0];
  plugins?: Settings[1];
  orientation?: "horizontal" | "vertical";
  setApi?(api: Api): void;
}

export function Carousel({ opts, plugins, orientation, setApi, className, ...props }: Props) {
  const upright = orientation === "vertical";
  const [frame, api] = useEmbla({ ...opts, axis: upright ? "y" : "x" }, plugins);
  const [, redraw] = useReducer((n: number) => n + 1, 0);
  useEffect(() => {
    api?.on("select", redraw).on("reInit", redraw);
    return () => void api?.off("select", redraw).off("reInit", redraw);
  }, [api]);
  useEffect(() => void (api && setApi?.(api)), [api, setApi]);
  return (
    <Context value={{ frame, api, upright }}>
      <div role="region" aria-roledescription="carousel" {...props} className={cn("relative", className)} />
    </Context>
  );
}

export function CarouselContent({ className, ...props }: ComponentProps<"div">) {
  const { frame, upright } = useCarousel();
  return (
    <div ref={frame} className="overflow-hidden">
      <div {...props} className={cn("flex", upright ? "flex-col -mt-4" : "-ml-4", className)} />
    </div>
  );
}

export function CarouselItem({ className, ...props }: ComponentProps<"div">) {
  return <div role="group" {...props} className={cn("flex-none basis-full min-w-0", useCarousel().upright ? "pt-4" : "pl-4", className)} />;
}

const arrow = "absolute top-1/2 -translate-y-1/2 rounded-full";

export function CarouselPrevious({ className, ...props }: ComponentProps<typeof Button>) {
  const { api } = useCarousel();
  return (
    <Button variant="outline" size="icon-sm" aria-label="Previous slide" disabled={!api?.canScrollPrev()} onClick={() => api?.scrollPrev()} {...props} className={cn(arrow, "-left-12", className)}>
      <ArrowLeft size={16} />
    </Button>
  );
}

export function CarouselNext({ className, ...props }: ComponentProps<typeof Button>) {
  const { api } = useCarousel();
  return (
    <Button variant="outline" size="icon-sm" aria-label="Next slide" disabled={!api?.canScrollNext()} onClick={() => api?.scrollNext()} {...props} className={cn(arrow, "-right-12", className)}>
      <ArrowRight size={16} />
    </Button>
  );
}
