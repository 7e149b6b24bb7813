// What surrounds the component that is checked, as internal/wire/setup.go has it.
import { native } from "../../../core/native";

export interface Doubt {
  props: string[];
  failure: string;
  site: string;
  likely?: boolean;
}

export interface Setup {
  name: string;
  /** Set if the artifact is one of the app's own files. */
  path?: string;
  wrapper?: { name: string; path?: string };
  props?: Record<string, unknown>;
  env?: Record<string, string>;
  /** Whether the app's files can be asked for. */
  files?: boolean;
  export?: string;
  within?: string[];
  doubt?: Doubt;
}

export interface FollowUp {
  components?: string[];
  within?: string[];
  doubt?: Doubt;
  needs?: string[];
}

/** The caps of a FollowUp's lists and names. */
export const fitting = (names: string[]) => names.filter((name) => name.length <= 60).slice(0, 100);

export const readSetup = (): Setup => JSON.parse(native.host("setup") ?? '{"name":""}');

export const followUp = (asked: FollowUp) => void native.host("followUp", JSON.stringify(asked));

/** Whether the artifact's source says "use client". */
export const usesClient = () => native.host("usesClient") !== undefined;

/** Whether the artifact's types say that a prop may be left out. */
export const isOptional = (prop: string) => native.host("isOptional", prop) !== undefined;
