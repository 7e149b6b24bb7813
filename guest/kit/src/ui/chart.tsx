import { createContext, use, useId, type ComponentProps, type ComponentType, type ReactNode } from "react";
import { Legend, ResponsiveContainer, Tooltip } from "recharts";
import { cn } from "./utils";

/** How each series is named and coloured, by its data key. */
export type ChartConfig = Record<string, { label?: ReactNode; icon?: ComponentType; color?: string; theme?: { light?: string; dark?: string } }>;

/** One series, as Recharts hands it to a tooltip or a legend. */
interface Entry {
  name?: string;
  dataKey?: string;
  value?: string | number;
  color?: string;
  payload?: Record<string, unknown>;
}

const Config = createContext<ChartConfig | null>(null);

function useConfig(): ChartConfig {
  const config = use(Config);
  if (!config) throw new Error("useChart must be used within a <ChartContainer />");
  return config;
}

/** `key` may name a series, or a column of the row whose value names one. */
function labelOf(config: ChartConfig, entry: Entry, key: string): ReactNode {
  return (config[String(entry.payload?.[key])] ?? config[key])?.label;
}

function Swatch({ entry }: { entry: Entry }) {
  return <span className="flex-none w-2.5 h-2.5 rounded-xs" style={{ background: entry.color }} />;
}

/** Each series' colour, as the variable `--color-KEY`. A missing config throws here, as it does in an app. */
function colours(config: ChartConfig): Record<string, string> {
  const variables: Record<string, string> = {};
  for (const [key, series] of Object.entries(config)) {
    const colour = series.theme?.light ?? series.color;
    if (colour) variables[`--color-${key}`] = colour;
  }
  return variables;
}

export function ChartStyle({ id, config }: { id: string; config: ChartConfig }) {
  const rules = Object.entries(colours(config)).map((pair) => pair.join(":"));
  return <style>{`[data-chart="${id}"]{${rules.join(";")}}`}</style>;
}

type ContainerProps = ComponentProps<"div"> & { config: ChartConfig; children: ComponentProps<typeof ResponsiveContainer>["children"] };

export function ChartContainer({ config, className, style, children, ...props }: ContainerProps) {
  return (
    <Config value={config}>
      <div data-chart={useId()} {...props} className={cn("text-xs aspect-video", className)} style={{ ...colours(config), ...style }}>
        <ResponsiveContainer>{children}</ResponsiveContainer>
      </div>
    </Config>
  );
}

export const ChartTooltip = Tooltip;
export const ChartLegend = Legend;

interface TooltipProps {
  active?: boolean;
  payload?: Entry[];
  label?: ReactNode;
  className?: string;
  labelClassName?: string;
  hideLabel?: boolean;
  hideIndicator?: boolean;
  indicator?: "dot" | "line" | "dashed";
  nameKey?: string;
  labelKey?: string;
  labelFormatter?: (label: ReactNode, payload: Entry[]) => ReactNode;
  formatter?: (value: Entry["value"], name: Entry["name"], entry: Entry, index: number, row: Entry["payload"]) => ReactNode;
}

export function ChartTooltipContent(props: TooltipProps) {
  const config = useConfig();
  const { payload = [], formatter, labelFormatter } = props;
  if (!props.active || payload.length === 0) return null;
  const title = labelOf(config, payload[0], props.labelKey ?? String(props.label)) ?? props.label;
  return (
    <div className={cn("flex flex-col gap-1 p-2 bg-background border rounded-md shadow-md", props.className)}>
      {!props.hideLabel && <div className={cn("font-semibold", props.labelClassName)}>{labelFormatter ? labelFormatter(title, payload) : title}</div>}
      {payload.map((entry, i) => (
        <div key={i} className="flex gap-2 items-center">
          {formatter ? (
            formatter(entry.value, entry.name, entry, i, entry.payload)
          ) : (
            <>
              {!props.hideIndicator && <Swatch entry={entry} />}
              {labelOf(config, entry, props.nameKey ?? String(entry.name)) ?? entry.name}
              <span className="ml-auto tabular-nums">{entry.value?.toLocaleString()}</span>
            </>
          )}
        </div>
      ))}
    </div>
  );
}

export function ChartLegendContent(props: { payload?: Entry[]; className?: string; hideIcon?: boolean; nameKey?: string }) {
  const config = useConfig();
  return (
    <div className={cn("flex flex-wrap gap-3 justify-center py-2", props.className)}>
      {props.payload?.map((entry, i) => (
        <span key={i} className="flex gap-1 items-center">
          {!props.hideIcon && <Swatch entry={entry} />}
          {labelOf(config, entry, props.nameKey ?? String(entry.dataKey)) ?? entry.value}
        </span>
      ))}
    </div>
  );
}
