// Uses the page as a hurried person would, one step at a time, for as long as there is something new to try.
import { topModal } from "../browser/focus";
import { labelOf, survey, type Action } from "./controls";
import { check, warn } from "./finding";
import { fill, hover, press, pressEnter, strike } from "./gestures";
import { lineOfElement } from "./origin";
import { Plan, Rank } from "./plan";
import { sampleFor, type Field } from "./samples";
import { pace, rest, settle, type Steps } from "./settle";
import { inspect, watch } from "./shown";

const maxSteps = 150;
/** The virtual time after a step: long enough for a pretended request, or for a debounce or a tooltip. */
const [longPause, shortPause] = [2000, 800];
/** On a page whose timers never rest, each of them costs a render. */
const restlessPause = 250;

const plan = new Plan();
let finished = 0;

/** Says how far the interaction got. */
export function stopped(why: string): void {
  const { seen, tried } = plan.coverage;
  const reach = seen > 0 ? `, having tried ${tried} of the ${seen} kinds of control that it saw` : "";
  warn(`The interaction stopped after ${finished} ${finished === 1 ? "step" : "steps"}${reach}: ${why}.`, 0);
}

function* strikeAt(element: Element, key: string): Steps {
  (document.activeElement as HTMLElement).blur();
  (element as HTMLElement).focus();
  yield* settle(0);
  // A game reads which keys are down once a frame.
  yield* strike(key, undefined, settle(40));
}

function* looking(line: number | undefined): Steps {
  yield* settle(pace.restless ? restlessPause : shortPause);
  yield* inspect(line);
}

/** How a step is worded, and its work. */
function perform({ verb, element, value = "" }: Action): [string, Steps] {
  const label = labelOf(element);
  const field = element as Field;
  switch (verb) {
    case "fill":
    case "pick": {
      const text = verb === "pick" ? value : sampleFor(field);
      return [/^(select|range)/.test(field.type) ? `choosing "${text}" in ${label}` : `typing "${text}" into ${label}`, fill(field, text)];
    }
    case "enter":
      return [`pressing Enter in ${label}`, pressEnter(field)];
    case "key":
      return [`pressing ${value === " " ? "Space" : value}${element === document.body ? "" : ` in ${label}`}`, strikeAt(element, value)];
    case "hover":
      return [`hovering over ${label}`, hover(element, looking(lineOfElement(element)))];
    case "click":
      return [`clicking ${label}`, press(element)];
    case "double-click":
      return [`double-clicking ${label}`, press(element, 0, 2)];
    case "right-click":
      return [`right-clicking ${label}`, press(element, 2)];
  }
}

const hasOverlay = () => !!(topModal() ?? document.querySelector("[role=dialog],[role=alertdialog],[role=menu],[role=listbox]"));

export function* interact(): Steps {
  check.phase = "interact";
  pace.mayRest = pace.timed;
  let escaped = false;
  for (;;) {
    const choice = plan.next(survey(), pace.restless);
    if (!choice && (escaped || !hasOverlay())) break;
    if (finished >= maxSteps) {
      if (choice && choice.rank <= Rank.leave) stopped("that is the most that it takes");
      break;
    }
    yield* rest();
    escaped = !choice;
    const line = choice && lineOfElement(choice.action.element);
    const [words, work] = choice ? perform(choice.action) : ["pressing Escape", strike("Escape")];
    check.step = `Step ${finished + 1}, ${words}: `;
    check.pending = watch.waiting > 0;
    yield* work;
    const isSlow = choice?.action.verb === "click" || choice?.action.verb === "enter";
    yield* settle(pace.restless ? restlessPause : isSlow ? longPause : shortPause);
    yield* inspect(line);
    finished++;
  }
  // What the last steps set going may not have come due.
  if (finished > 0) yield* settle(pace.restless ? shortPause : longPause);
}
