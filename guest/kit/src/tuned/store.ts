// Recharts keeps a chart in a Redux store, and after each action asks hundreds of selectors whether their inputs have changed.
// Most actions change one slice of the state. Here a selector notes which slices it read, and sleeps until one of them changes.
import { newStep, none, type Step, tunedMemoize, turn } from "./memoize";

type Slices = Record<string, unknown>;
type Selector = (...args: unknown[]) => unknown;
type Reducer = (state: Slices | undefined, action: unknown) => Slices;

/** What lies behind a state's getters. */
interface Version {
  id: number;
  /** The same object for all of one store's states. */
  store: object;
  slices: Slices;
  names: string[];
  /** The last version that this was compared with, and a bit for each slice that differed. */
  versus: number;
  differing: number;
}

/** A selector's last answer for one store and one list of further arguments. */
interface Answer {
  version: Version;
  read: number;
  inputs: unknown[];
  result: unknown;
}

const behind = Symbol("version");
type State = Slices & { [behind]?: Version };

let lastId = 0;
/** A bit for each slice that the running selector has read. Past 32 slices, bits are shared, which only costs time. */
let read = 0;

/** Wraps one store's root reducer, so that reading a slice of its states is noted. */
export function tunedReducer(reduce: Reducer): Reducer {
  const store = {};
  let names: string[];
  let getters: object | undefined;
  return (state: State | undefined, action) => {
    const old = state?.[behind]?.slices;
    const slices = reduce(old ?? state, action);
    if (slices === old) return state as State;
    if (!getters) {
      names = Object.keys(slices);
      getters = {};
      for (const [i, name] of names.entries()) {
        Object.defineProperty(getters, name, {
          get(this: Required<State>) {
            read |= 1 << i;
            return this[behind].slices[name];
          },
        });
      }
    }
    const next: State = Object.create(getters);
    next[behind] = { id: ++lastId, store, slices, names, versus: 0, differing: 0 };
    return next;
  };
}

function compare(old: Version, now: Version): number {
  const { names, slices } = now;
  let differing = 0;
  for (let i = 0; i < names.length; i++) if (old.slices[names[i]] !== slices[names[i]]) differing |= 1 << i;
  old.versus = now.id;
  return (old.differing = differing);
}

/** Reselect's selector over `inputs`. `combine` is memoized already, and `plain` is Reselect's own way, for any other state. */
export function tunedSelector(inputs: Selector[], combine: Selector, plain: Selector): Selector {
  const root = newStep();
  const untracked = tunedMemoize(plain);
  const count = inputs.length;
  return (state, a, b, c, ...more) => {
    const version = (state as State | undefined)?.[behind];
    if (!version) return untracked(state, a, b, c, ...more);
    let step = root.key === version.store ? (root.next as Step) : turn(root, version.store);
    step = step.key === a ? (step.next as Step) : turn(step, a);
    step = step.key === b ? (step.next as Step) : turn(step, b);
    step = step.key === c ? (step.next as Step) : turn(step, c);
    const long = more.length > 0;
    if (long) for (const arg of more) step = step.key === arg ? (step.next as Step) : turn(step, arg);

    const last = step.result as Answer | typeof none;
    if (last !== none) {
      const old = last.version;
      if (old === version || !(last.read & (old.versus === version.id ? old.differing : compare(old, version)))) {
        last.version = version;
        read |= last.read;
        return last.result;
      }
    }
    const outer = read;
    read = 0;
    try {
      const values = [];
      let same = last !== none;
      for (let i = 0; i < count; i++) {
        const value = (values[i] = long ? inputs[i](state, a, b, c, ...more) : inputs[i](state, a, b, c));
        if (value === state) read = -1;
        same &&= value === (last as Answer).inputs[i];
      }
      const result = same ? (last as Answer).result : Reflect.apply(combine, undefined, values);
      step.result = { version, read, inputs: values, result } satisfies Answer;
      return result;
    } finally {
      read |= outer;
    }
  };
}

/** Gives useSyncExternalStore a selection, which is made once for each state. */
export function tunedSelection(getState: () => unknown, select: Selector): () => unknown {
  let state: unknown, selection: unknown;
  return () => {
    const now = getState();
    if (now !== state) {
      selection = select(now);
      state = now;
    }
    return selection;
  };
}

/** While this is set, a store tells no subscriber of a change. */
export const tunedQuiet = { on: false };

/** Dispatches an action that another follows at once, so that nothing is worked out for the state between them. */
export function tunedQuietly(dispatch: (action: unknown) => void, action: unknown): void {
  tunedQuiet.on = true;
  try {
    dispatch(action);
  } finally {
    tunedQuiet.on = false;
  }
}
