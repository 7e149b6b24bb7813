// Chooses the next step. Whatever is new goes before whatever is more of the same, so that a short time is well spent.
import type { Action, Survey } from "./controls";
import type { Field } from "./samples";

/** Of the controls of one kind, this many go before all others of it, and the rest are left at the second count. */
const [firstAlike, maxAlike] = [2, 40];
const maxHoversAlike = 8;
/** How often one control is used again while that changes the page. */
const maxRepeats = 14;
/** A keypad changes the page with every press. Past this many repeats in all, each control gets only a few. */
const [manyRepeats, fewRepeats] = [45, 2];
const maxRefills = 3;

/** Controls that take away what is yet to be tried. */
const leaves = /"(?:[×✕✖xX]"|(?:← )?(?:close|cancel|back|prev|dismiss|delete|remove|clear|reset|restart|log ?out|sign ?out|quit|exit|pause|stop)\b)/i;

interface Memory {
  /** The step after which it first appeared. */
  born: number;
  /** The action that brought it out. */
  opener?: string;
  kind: string;
  uses: number;
  /** Uses in a row that changed nothing. */
  idle: number;
  /** Uses in a row that led to a page already seen. */
  stale: number;
  /** Using it again led back to where it had been, as a toggle does. */
  cycles: boolean;
  /** The page on which it last did nothing. */
  idleAt?: string;
}

/** The ranks of actions, best first. */
export const Rank = { fill: 0, enter: 1, fresh: 2, glance: 3, leave: 4, again: 5, alike: 6, reopen: 7, repeat: 8, rest: 9 } as const;

export class Plan {
  #memory = new Map<string, Memory>();
  #usesOfKind = new Map<string, number>();
  #pages = new Set<string>();
  #step = 0;
  #repeats = 0;
  #last: Action | undefined;
  /** The pages that the last action's uses in a row have started from. */
  #streak: string[] = [];

  /** How many kinds of control have been seen, and how many of them tried. */
  get coverage(): { seen: number; tried: number } {
    return { seen: new Set([...this.#memory.values()].map(({ kind }) => kind)).size, tried: this.#usesOfKind.size };
  }

  /** Takes in the page after the last step, and gives the best next one. `restless` says that the page changes by itself. */
  next(page: Survey, restless: boolean): { action: Action; rank: number } | undefined {
    this.#learn(page);
    const reopens = new Set<string | undefined>();
    const present = new Set(page.actions.map(({ id }) => id));
    for (const [id, { uses, opener, kind }] of this.#memory) {
      if (uses === 0 && !present.has(id) && (this.#usesOfKind.get(kind) ?? 0) < maxHoversAlike) reopens.add(opener);
    }
    const choices = page.actions.flatMap((action) => {
      const memory = this.#memory.get(action.id) as Memory;
      const rank = this.#rank(action, memory, page.state, restless, reopens.has(action.id));
      // What appeared last is the first to vanish. Among repeats, each has its turn.
      return rank === undefined ? [] : [{ action, rank, order: memory.uses > 0 ? memory.uses : -memory.born }];
    });
    choices.sort((a, b) => a.rank - b.rank || a.order - b.order);
    const choice = choices.find(({ action }) => page.reachable(action));
    if (choice?.rank === Rank.again || choice?.rank === Rank.repeat) this.#repeats++;
    if (choice) this.#take(choice.action, page.state);
    else this.#last = undefined;
    return choice;
  }

  #learn({ actions, state }: Survey): void {
    for (const { id, kind } of actions) {
      if (!this.#memory.has(id)) this.#memory.set(id, { born: this.#step, opener: this.#last?.id, kind, uses: 0, idle: 0, stale: 0, cycles: false });
    }
    const last = this.#last && this.#memory.get(this.#last.id);
    const isNew = !this.#pages.has(state);
    this.#pages.add(state);
    if (!last) return;
    if (last.uses++ === 0) this.#usesOfKind.set(last.kind, (this.#usesOfKind.get(last.kind) ?? 0) + 1);
    const unchanged = state === this.#streak.at(-1);
    last.idle = unchanged ? last.idle + 1 : 0;
    if (!unchanged) last.stale = isNew ? 0 : last.stale + 1;
    last.idleAt = unchanged ? state : undefined;
    last.cycles ||= !unchanged && this.#streak.includes(state);
  }

  #take(action: Action, state: string): void {
    if (action.id !== this.#last?.id) this.#streak = [];
    this.#streak.push(state);
    this.#last = action;
    this.#step++;
  }

  #rank(action: Action, memory: Memory, state: string, restless: boolean, reopens: boolean): number | undefined {
    const { verb, id } = action;
    const alike = this.#usesOfKind.get(action.kind) ?? 0;
    const { value, type, form } = action.element as Field;
    if (memory.uses > 0) {
      // A form that was sent and emptied is filled in again for its other buttons.
      if (verb === "fill") return value === "" && memory.uses <= maxRefills && this.#last?.verb !== "fill" ? Rank.fill : undefined;
      if (verb !== "click" && verb !== "key") return undefined;
      if (memory.uses > maxRepeats || memory.idle > 1 || memory.idleAt === state) return undefined;
      if (reopens && memory.uses <= maxHoversAlike) return Rank.reopen;
      if (memory.cycles || memory.stale > 1 || ((restless || this.#repeats > manyRepeats) && memory.uses > fewRepeats) || (leaves.test(id) && memory.uses > 3 && id !== this.#last?.id)) return undefined;
      // Only one of a kind is pressed on and on before the others have had a turn.
      return id === this.#last?.id && (alike === 1 || memory.uses > 1) ? Rank.again : Rank.repeat;
    }
    if (alike >= (verb === "click" || verb === "key" || verb === "fill" ? maxAlike : maxHoversAlike)) return undefined;
    // A form's choices are tried before it is sent.
    const isChoice = verb === "pick" ? value !== action.value && !!form : verb === "click" && (type === "radio" || action.element.getAttribute("role") === "radio");
    if (isChoice && alike < 5) return Rank.fill;
    switch (verb) {
      case "fill":
        return alike < 12 ? Rank.fill : Rank.rest;
      case "pick":
        return value === action.value ? undefined : alike < firstAlike ? Rank.glance : Rank.alike;
      case "key":
        return Rank.glance;
      case "enter":
        return alike < firstAlike ? Rank.enter : Rank.rest;
      case "click":
        return alike >= 16 ? Rank.rest : alike >= firstAlike ? Rank.alike : leaves.test(id) ? Rank.leave : Rank.fresh;
      default:
        return alike === 0 ? Rank.glance : Rank.rest;
    }
  }
}
