import { Panel, PanelGroup, PanelResizeHandle } from "react-resizable-panels";
import type { ComponentProps } from "react";
import { styled } from "./styled";

type Group = ComponentProps<typeof PanelGroup>;

/** Newer releases of the library call the direction an orientation. */
export function ResizablePanelGroup({ orientation = "horizontal", direction = orientation, ...props }: Partial<Group> & { orientation?: Group["direction"] }) {
  return <PanelGroup direction={direction} {...props} />;
}

/** They also take sizes as texts, such as "25%". */
export function ResizablePanel({ defaultSize, minSize, maxSize, ...props }: ComponentProps<typeof Panel>) {
  const percent = (size: unknown) => (size === undefined ? undefined : parseFloat(String(size)));
  return <Panel defaultSize={percent(defaultSize)} minSize={percent(minSize)} maxSize={percent(maxSize)} {...props} />;
}

export const ResizableHandle = styled<typeof PanelResizeHandle, { withHandle?: boolean }>("ResizableHandle", PanelResizeHandle, "flex-none basis-px bg-border", ["withHandle"]);
