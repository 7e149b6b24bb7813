// What the guest, the supervisor and the page say to each other. The Go side is live/wire.go.

/** The id of the element that holds the component. */
export const ROOT = 1;
/** In a question, the id of the element around that. */
export const HTML = 0;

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

/** What a component asks about its layout, in the middle of an entry. The Go side is internal/wire/measure.go. */
export interface Question {
  ids?: number[];
  /** Asks for the elements at this point, from the front. */
  point?: [x: number, y: number];
  style?: boolean;
  path?: boolean;
  canvases?: [id: number, width: number, height: number][];
}

type Four = [x: number, y: number, width: number, height: number];

/** The answer for one element. Places count from the corner of the component's box. */
export interface Layout {
  id: number;
  rect: Four;
  /** The part that no ancestor clips, whose size may be negative. An element that is not rendered has none. */
  seen?: Four;
  offset: Four;
  /** The offsetParent. */
  parent?: number;
  client: Four;
  /** The size of what scrolls, and that inside the padding. */
  extent: [width: number, height: number];
  content: [width: number, height: number];
  shape?: { box: Four; matrix: number[]; length: number; points?: [x: number, y: number][] };
  style?: Record<string, string | undefined>;
}

/** A shape's points are this many equal steps apart, from end to end. */
export const PATH_STEPS = 256;

/** The computed styles that the page gives. Not those of animations: a library would wait for an end that is not relayed. */
export const measuredStyles = [
  ...`display position box-sizing width height min-width min-height max-width max-height overflow overflow-x overflow-y z-index gap row-gap column-gap
    transform transform-origin translate font-family font-size font-weight line-height letter-spacing color background-color`.split(/\s+/),
  ...["top", "right", "bottom", "left"].flatMap((side) => [side, `margin-${side}`, `padding-${side}`, `border-${side}-width`]),
];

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
  /** The page has held back the scrolling that this key does, until it hears that the key was unused. */
  scrolls?: boolean;
  /** For a key, the last event whose effects the page had when it was pressed. */
  heard?: number;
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
  gesture?: Gesture;
  /** Set by the page, which counts its events. Its browser does the default actions, and sends what they fire. */
  seq?: number;
}

/** The events that waited while the component was busy. */
export interface Batch {
  events: WireEvent[];
  /** Whether the page follows the component's moves of the focus. */
  follow: boolean;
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
  offer?: Offer;
  scrolls?: Scroll[];
  claims?: Claims;
  /** Commands for the canvases. The page answers each with the type "drawn". */
  draw?: string;
  /** The scrolling keys that the component had no use for. */
  unused?: number[];
  /** The change is from the middle of an entry. The page answers a question with `layouts`. */
  midway?: boolean;
  question?: Question;
  /** That entry has ended. */
  settled?: boolean;
  violations?: string[];
  error?: string;
  stopped?: string;
  reload?: boolean;
}

/** What the page is shown as the address of a link to a Blob or a data URL. */
export const FILE_LINK = "#cellblock-file";

/** Something that happens only on the person's say. The Go side is internal/wire/offer.go. */
export interface Offer {
  kind: "alert" | "confirm" | "prompt" | "copy" | "download" | "link";
  /** A dialog's message, the text to copy, a file's name or a link's URL. */
  text: string;
  default?: string;
  /** A file's content, in base64. */
  data?: string;
}

export interface Answer {
  ok: boolean;
  text: string;
}

/** Moves an element's content, or with `block` and `inline` brings the element into view. */
export interface Scroll {
  id: number;
  left?: number;
  top?: number;
  by?: boolean;
  smooth?: boolean;
  block?: string;
  inline?: string;
}

/**
 * For each event whose default the page must prevent without asking, the element inside which it does, or 0.
 * `press` numbers the last press that is to select no text.
 */
export type Claims = Record<"contextmenu" | "wheel" | "touchmove" | "press", number>;

export interface Finger {
  id: number;
  target: number;
  x: number;
  y: number;
}

/** The rest of a scroll, wheel, touch, drag, toggle or context menu event. */
export interface Gesture {
  deltaX?: number;
  deltaY?: number;
  deltaMode?: number;
  /** Where an element is scrolled to, and the size of its content. */
  scrolled?: { left: number; top: number; width: number; height: number };
  touches?: Finger[];
  changed?: Finger[];
  /** A drop of something that was not dragged from the component. */
  outside?: boolean;
  /** Whether the person has opened a `details`, or closed it. */
  open?: boolean;
}
