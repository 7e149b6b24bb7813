// Loads what a smoke check mounts: one component of the artifact's, with its props, inside its wrapper.
import { Component, createElement, type ComponentType, type ReactNode } from "react";
import { LoadError } from "../fault";
import { isComponent } from "../jsx";
import { pick, runProgram, type Warn } from "../load";
import type { Program } from "../program";
import { uncaught } from "../smoke/finding";
import { watch } from "../smoke/shown";
import { compileOwn } from "../userkit/own";
import { process, traits } from "../userkit/require";
import { componentsOf } from "./components";
import { watchContexts } from "./contexts";
import { setVariables, unset } from "./env";
import { finishArtifact, linkerFor, neighbourIn, placed, wrapperExports, wrapperFile } from "./link";
import { routeProps, server, serverTag } from "./next";
import { missing, propsRead, standIns } from "./props";
import { readSetup, usesClient, type Setup } from "./setup";

export interface Subject {
  setup: Setup;
  /** All that the file offers, and the one that is mounted. */
  components: Map<string, unknown>;
  name?: string;
  props: Record<string, unknown>;
  /** Whether other code would mount it, with props and providers of its own. An artifact's host gives it neither. */
  isPart: boolean;
  /** How far mounting has come. An artifact that mounts itself stays loaded. */
  stage: "loaded" | "wrapped" | "reached";
}

/** It is absent until a React artifact begins to load. */
export let subject: Subject | undefined;

function loadWrapper(wrapper: NonNullable<Setup["wrapper"]>, artifact: string): unknown {
  let exports;
  try {
    exports = wrapperExports(wrapper, artifact);
  } catch (error) {
    throw error instanceof LoadError ? new LoadError(error.blame, placed(neighbourIn(error.stack), error.message)) : error;
  }
  if (isComponent(exports.default)) return exports.default;
  const found = componentsOf({ exports, declared: {} }, true);
  const component = found.size === 1 ? [...found.values()][0] : (found.get("Wrapper") ?? found.get("Providers"));
  if (component) return component;
  throw new LoadError("artifact", `The wrapper ${wrapper.name} must export, as its default, a component that takes children.`);
}

/** The name, in a stack of components, of those that are ours. */
export const ours = "(check)";

/** Keeps a boundary of the wrapper's from hiding the component's faults. */
export class Boundary extends Component<{ children: ReactNode }, { hit?: boolean }> {
  static displayName = ours;
  static getDerivedStateFromError = () => ({ hit: true });
  override state: { hit?: boolean } = {};
  // React 19 has told the root by now, and with the component's place.
  override componentDidCatch = uncaught;
  override render() {
    return this.state.hit ? null : this.props.children;
  }
}

/** Whether a parent is one of the file's own that shows its parts only once it is open. */
const opens = (parent: unknown, { components }: Subject) =>
  [...components].some(([name, value]) => value === parent && /(Dialog|Menu|Sheet|Drawer|Popover|Select|Tooltip|HoverCard|Collapsible|Sub)$/.test(name));

const isRoute = (name: string) => /(^|\/)(page|layout|template|default)\.[jt]sx?$/.test(name);

/** Runs the artifact's top level, and gives what to mount if it has a component. */
export async function loadSubject(program: Program, warn: Warn): Promise<ComponentType | undefined> {
  const setup = readSetup();
  const { path, wrapper, env } = setup;
  const it: Subject = (subject = { setup, components: new Map(), props: setup.props ?? {}, isPart: Boolean(path), stage: "loaded" });
  if (path && /\.(test|spec|stories)\.\w+$/.test(path)) throw new LoadError("kit", "This is a test or a story, which only its own runner can run.");
  unset.clear();
  if (env) setVariables(env);
  // Code that might run anywhere asks whether there is a process.
  if (env && program.words.includes("process")) Reflect.set(globalThis, "process", process);
  if (path || program.words.includes("createContext")) watchContexts();
  const forNext = traits.next || isRoute(setup.name) || program.imports.some((entry) => entry.from.startsWith("next/"));
  server.on = forNext && !usesClient();

  const linker = linkerFor(setup, program);
  const words = wrapper ? [...new Set([...program.words, ...compileOwn(wrapperFile(wrapper)).words])] : program.words;
  const loaded = await runProgram({ ...program, words }, warn, linker);
  finishArtifact();
  server.on ||= "metadata" in loaded.exports || "generateMetadata" in loaded.exports;
  it.components = componentsOf(loaded, Boolean(path));
  it.isPart ||= !pick(loaded);
  it.name = setup.export ?? [...it.components.keys()][0];
  const component = it.components.get(it.name);
  if (!component) return undefined;

  const route = (forNext || server.on) && isRoute(path ?? setup.name);
  if (route) it.props = routeProps(it.props);
  const props = { ...it.props, ...standIns(setup.doubt?.props ?? []) };
  const parents = [...(wrapper ? [loadWrapper(wrapper, setup.name)] : []), ...(setup.within ?? []).map((name) => it.components.get(name))];
  // A part may rightly show nothing, and shows "undefined" for a prop that it lacks.
  watch.mayBeBlank = it.isPart || (route && propsRead(component).includes("children"));
  if (it.isPart && missing(propsRead(component), props).length > 0) watch.on = false;
  if (parents.length === 0 && Object.keys(props).length === 0 && !it.isPart) {
    it.stage = "reached";
    return serverTag(component) as ComponentType;
  }
  const tag = (type: unknown, given: object, ...children: ReactNode[]) => createElement(serverTag(type) as ComponentType, given, ...children);
  // A wrapper may add props to its child, with cloneElement.
  function Checked(added: object) {
    it.stage = "reached";
    const element = tag(component, { ...props, ...added });
    return wrapper ? <Boundary>{element}</Boundary> : element;
  }
  function Around() {
    if (it.stage === "loaded") it.stage = "wrapped";
    return parents.reduceRight<ReactNode>((child, parent) => tag(parent, opens(parent, it) ? { defaultOpen: true } : {}, child), <Checked />);
  }
  Checked.displayName = Around.displayName = ours;
  return Around;
}
