// Speech synthesis that says nothing but takes its time, and recognition that waits for a microphone.
import { clock } from "./clock";
import { define, defineClasses } from "./define";
import { gaveMadeUp } from "./madeup";
import { page } from "./page";

const msPerLetter = 60;
const voice = { name: "English", voiceURI: "English", lang: "en-US", default: true, localService: true };

class Utterance extends EventTarget {
  text: string;
  lang = "";
  voice = null;
  volume = 1;
  rate = 1;
  pitch = 1;

  constructor(text: unknown = "") {
    super();
    this.text = String(text);
  }
}

const tell = (utterance: Utterance, type: string) =>
  utterance.dispatchEvent(Object.assign(new Event(type), { utterance, charIndex: 0, charLength: 0, elapsedTime: 0, name: "" }));

class Synthesis extends EventTarget {
  paused = false;
  onvoiceschanged = null;
  #queue: Utterance[] = [];
  #timer?: ReturnType<typeof setTimeout>;

  get speaking(): boolean {
    return this.#queue.length > 0;
  }
  get pending(): boolean {
    return this.#queue.length > 1;
  }
  getVoices() {
    gaveMadeUp("the list of voices, which has one made-up voice here");
    return [voice];
  }
  speak(utterance: unknown): void {
    if (!(utterance instanceof Utterance)) throw new TypeError("Failed to execute 'speak' on 'SpeechSynthesis': parameter 1 is not of type 'SpeechSynthesisUtterance'.");
    page.inert("Speech synthesis");
    if (this.#queue.push(utterance) === 1) this.#sayNext();
  }
  #sayNext(): void {
    const [utterance] = this.#queue;
    if (!utterance) return;
    clock.post(() => this.#queue[0] === utterance && tell(utterance, "start"));
    this.#timer = setTimeout(() => {
      this.#queue.shift();
      this.#sayNext();
      tell(utterance, "end");
    }, msPerLetter * (String(utterance.text).length + 1));
  }
  cancel(): void {
    clearTimeout(this.#timer);
    this.#queue = [];
  }
  pause(): void {
    this.paused = true;
  }
  resume(): void {
    this.paused = false;
  }
}

class Recognition extends EventTarget {
  lang = "";
  continuous = false;
  interimResults = false;
  maxAlternatives = 1;
  #started = false;

  start(): void {
    page.inert("Speech recognition");
    this.#started = true;
  }
  stop(): void {
    if (this.#started) setTimeout(() => this.dispatchEvent(new Event("end")), 100);
    this.#started = false;
  }
  abort(): void {
    this.stop();
  }
}

defineClasses({ SpeechSynthesis: Synthesis, SpeechSynthesisUtterance: Utterance, SpeechRecognition: Recognition });
define(globalThis, { speechSynthesis: new Synthesis(), webkitSpeechRecognition: Recognition });
