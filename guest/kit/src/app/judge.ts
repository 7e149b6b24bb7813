// Weighs a check's outcome by what the component was not given, and names the neighbour in which a fault lies.
import { check, findingOf, type Finding } from "../smoke/finding";
import { own } from "../userkit/own";
import { traits } from "../userkit/require";
import { missingProvider, nestingFor } from "./contexts";
import { asWritten, unset } from "./env";
import { linked, neighbourIn, placed, placeOfProps, siteOf } from "./link";
import { server } from "./next";
import { aboutUndefined, missing, needed, passesOn, propsRead } from "./props";
import { followUp, type Doubt, type FollowUp } from "./setup";
import { ours, subject, type Subject } from "./subject";

const remedies = {
  Router: "A Router is missing: render the component inside one, such as MemoryRouter, or give a --wrapper that does.",
  provider: "A provider is missing: render the component inside it, or give a --wrapper that does.",
};

/** Why a failure in an app's file may come of something that only the app's own build, server or page has. */
function excuse({ message, phase }: Finding): string | undefined {
  const variables = [...unset];
  const blamed = variables.filter((name) => message.includes(name));
  const vague = !/^(ReferenceError|SyntaxError|The module |"\S+" has no )|: SyntaxError/.test(message) && (phase === "load" || /env\b|environment|url\b|key\b|token\b/i.test(message));
  if (blamed.length > 0 || (variables.length > 0 && vague)) {
    return `The app read ${(blamed.length > 0 ? blamed : variables).join(", ")}, which is not set: .env files are never read. Use --env NAME=VALUE.`;
  }
  const hook = check.words.find((word) => /^use(Params|OutletContext|(Route)?LoaderData|RouteError)$/.test(word));
  if (hook && phase !== "load" && /TypeError: .*(undefined|null)/.test(message)) return `This may come of ${hook}, to which no route has given anything.`;
  if (/ReferenceError: __\w+ is not defined/.test(message)) return "The app's bundler may define that name, and its config is not run here.";
  if ((traits.next || server.on) && /ReferenceError: (Buffer|process|global|setImmediate) is not defined/.test(message)) return "Next has that name, and this check does not.";
  if (message.startsWith("Target container is not a DOM element")) return "The page here has only #root, and is not the app's index.html.";
  const tooEarly = phase === "load" ? /before initialization|not initialized|undefined|must be constructor/ : /Element type is invalid.*got: undefined/;
  if (own.cyclic && tooEarly.test(message)) {
    return "The files import each other in a cycle, which the app may enter elsewhere.";
  }
  return undefined;
}

function doubtOf(it: Subject, finding: Finding): Doubt | undefined {
  const { message, stack, phase, components } = finding;
  const likely = it.isPart || server.on;
  if (phase === "load" || /ReferenceError|order of Hooks|hook call|Maximum update|Too many re-renders/.test(message) || !(likely || aboutUndefined(message))) return undefined;
  const component = it.components.get(it.name ?? "");
  const below = passesOn(component) ? components.flatMap((place) => propsRead(place.fiber?.().type)) : [];
  const defaults = { ...Object(component).defaultProps, ...it.props };
  const props = missing([...propsRead(component), ...below], defaults);
  return props.length > 0 ? { props, failure: message.slice(0, 1000), site: siteOf(stack), likely } : undefined;
}

/** What did not go wrong, and yet leaves the component unjudged. */
function unjudged(it: Subject): string | undefined {
  if (it.stage === "wrapped") return "The wrapper never rendered its children, so the component was not mounted.";
  const [waiting] = server.waiting.values();
  return waiting === undefined ? undefined : `The server component <${waiting}> awaits something that gets no answer here, such as a fetch with no fixture.`;
}

function weigh(it: Subject, finding: Finding, asked: FollowUp): void {
  const names = finding.components.slice(0, 1).map((place) => place.name);
  const lacks = finding.phase === "load" ? undefined : missingProvider(finding.message, finding.stack ?? "", names);
  const why = lacks ? remedies[lacks] : it.setup.path || server.on ? excuse(finding) : undefined;
  if (!why) {
    if (it.stage === "reached") asked.doubt = doubtOf(it, finding);
    return;
  }
  finding.message += "\n" + why;
  // An artifact, or an app's entry, has nothing above it that could provide more.
  if (!lacks || (it.isPart && it.stage !== "loaded")) finding.status = "inconclusive";
  if (lacks && it.components.size > 1) asked.within = nestingFor(it.name ?? "", finding.message, [...it.components.keys()], it.setup.within ?? []);
}

function place(finding: Finding): void {
  const tags = finding.components.map((component) => placeOfProps.get(component.fiber?.().pendingProps as object));
  const nearest = tags[finding.components.findIndex((component, i) => component.line ?? tags[i])];
  const invalid = finding.message.includes("Element type is invalid") ? linked.badTag : undefined;
  // A component that the artifact made has its tag there, and may yet be a neighbour's whose code is not on the stack.
  finding.message = placed(siteOf(finding.stack) && !invalid ? neighbourIn(finding.stack) : (invalid ?? nearest), asWritten(finding.message));
  finding.components = finding.components
    .map((component, i) => (tags[i] ? { ...component, name: `${component.name} (${tags[i]})` } : component))
    .filter((component) => component.name !== ours);
  if (finding.phase === "load" && linked.importLine) Object.assign(finding, { line: linked.importLine, stack: "" });
}

/** Gives the outcome to report, and tells the worker what further checks it calls for. */
export function judged(found: Finding | undefined): Finding | undefined {
  const it = subject;
  if (!it) return found;
  const asked: FollowUp = it.components.size > 1 ? { components: [...it.components.keys()] } : {};
  const { doubt } = it.setup;
  if (doubt) {
    const again = found?.message.slice(0, 1000) === doubt.failure && siteOf(found?.stack) === doubt.site;
    followUp({ doubt, needs: needed(doubt, it.components.get(it.name ?? ""), again) });
    return found;
  }
  const message = found ? undefined : unjudged(it);
  const finding = message ? findingOf("inconclusive", { message }) : found;
  if (finding?.status === "failed") weigh(it, finding, asked);
  if (finding) place(finding);
  followUp(asked);
  return finding;
}
