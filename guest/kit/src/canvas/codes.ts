import operations from "./operations.json";

/** Each operation's code, by its name. The table, and the form of a drawing, are in internal/host/check/canvas. */
export const code: Record<string, number> = Object.fromEntries(operations.map(([name], i) => [name, i]));

/** The attribute by which a canvas element names its picture. */
export const CANVAS_ATTRIBUTE = "data-canvas";
export const MAX_CANVASES = 1024;
