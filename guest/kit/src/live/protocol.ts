// What the guest, the supervisor and the page say to each other. The Go side is live/wire.go.

/** The id of the element that holds the component. */
export const ROOT = 1;

/** One element. A child is an element's id, or text. */
export interface WireElement {
  id: number;
  tag: string;
  /** Names and values in turn. A field's `value`, `checked` and `selected` are its present state. */
  attrs?: string[];
  kids?: (number | string)[];
  svg?: boolean;
}

/** All that styles the tree from outside it, as wire.Styles describes. */
export interface Styles {
  sheets?: string[];
  root?: string[];
  page?: boolean;
  tailwind?: boolean;
  theme?: string[];
}

/** Where the browser laid an element out, from the corner of the component's box. */
export interface Box {
  id: number;
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface WireEvent {
  type: string;
  target: number;
  related?: number;
  value?: string;
  /** A text field's value before this input. */
  before?: string;
  /** The chosen options of a select that takes several. */
  values?: string[];
  checked?: boolean;
  key?: string;
  code?: string;
  repeat?: boolean;
  button?: number;
  buttons?: number;
  pointerType?: string;
  x?: number;
  y?: number;
  altKey?: boolean;
  ctrlKey?: boolean;
  metaKey?: boolean;
  shiftKey?: boolean;
  boxes?: Box[];
  /** Set by the page, which counts its events. Its browser does the default actions, and sends what they fire. */
  seq?: number;
}

/** From the supervisor to the page. */
export interface PageMessage {
  set?: WireElement[];
  gone?: number[];
  styles?: Styles;
  focus?: number;
  /** The elements whose size the component follows. */
  watch?: number[];
  /** The last event whose effects have all been sent. */
  ack?: number;
  violations?: string[];
  error?: string;
  stopped?: string;
  reload?: boolean;
}
