// Web Audio's contexts. One runs from the start, as it does once a person has clicked, and keeps the page's time.
import { nodes, Param, position, SoundBuffer } from "./audio-nodes";
import { clock } from "./clock";
import { define, defineClasses, never, noops } from "./define";
import { gaveArtifactMadeUp } from "./madeup";
import { page } from "./page";

class Wave {}

class Listener {
  constructor() {
    const defaults = { ...position, forwardX: 0, forwardY: 0, forwardZ: -1, upX: 0, upY: 1, upZ: 0 };
    for (const [name, value] of Object.entries(defaults)) Reflect.set(this, name, new Param(value));
  }
}
define(Listener.prototype, noops("setPosition setOrientation"));

const make = (name: keyof typeof nodes, context: object, options?: Record<string, unknown>) => new nodes[name](context as BaseAudioContext, options);

class BaseContext extends EventTarget {
  state = "suspended";
  destination = make("AudioDestinationNode", this);
  listener = new Listener();
  // A worklet's code is never loaded.
  audioWorklet = { addModule: never };

  constructor(public sampleRate: number) {
    super();
    page.inert("Web Audio");
  }
  get currentTime(): number {
    return 0;
  }
  createBuffer(numberOfChannels: number, length: number, sampleRate: number) {
    return new SoundBuffer({ numberOfChannels, length, sampleRate });
  }
  createBufferSource() {
    return make("AudioBufferSourceNode", this);
  }
  createDelay(maxValue = 1) {
    const node = make("DelayNode", this);
    Object.assign(Reflect.get(node, "delayTime") as Param, { minValue: 0, maxValue });
    return node;
  }
  createDynamicsCompressor() {
    const node = make("DynamicsCompressorNode", this);
    // Tone takes its own limits from these.
    for (const [name, [minValue, maxValue]] of Object.entries({ threshold: [-100, 0], knee: [0, 40], ratio: [1, 20], attack: [0, 1], release: [0, 1] })) {
      Object.assign(Reflect.get(node, name) as Param, { minValue, maxValue });
    }
    return node;
  }
  createPeriodicWave() {
    return new Wave();
  }
  decodeAudioData() {
    return never();
  }
}

const plain = ["Gain", "StereoPanner", "ConstantSource", "Oscillator", "BiquadFilter", "IIRFilter", "Convolver", "WaveShaper",
  "ChannelMerger", "ChannelSplitter", "ScriptProcessor", "Panner", "Analyser"] as const;
for (const name of plain) {
  define(BaseContext.prototype, {
    ["create" + name]() {
      return make(`${name}Node`, this);
    },
  });
}

class Context extends BaseContext {
  baseLatency = 0.01;
  outputLatency = 0;
  override state = "running";
  #began = clock.now;

  constructor(options?: AudioContextOptions) {
    super(options?.sampleRate ?? 44100);
  }
  override get currentTime(): number {
    return (clock.now - this.#began) / 1000;
  }
  async #become(state: string): Promise<void> {
    if (this.state === state || this.state === "closed") return;
    this.state = state;
    clock.post(() => this.dispatchEvent(new Event("statechange")));
  }
  resume() {
    return this.#become("running");
  }
  suspend() {
    return this.#become("suspended");
  }
  close() {
    return this.#become("closed");
  }
  createMediaElementSource(mediaElement: unknown) {
    return make("MediaElementAudioSourceNode", this, { mediaElement });
  }
  createMediaStreamSource(mediaStream: unknown) {
    return make("MediaStreamAudioSourceNode", this, { mediaStream });
  }
  createMediaStreamDestination() {
    return make("MediaStreamAudioDestinationNode", this);
  }
}

class OfflineContext extends BaseContext {
  length: number;

  constructor(first: number | OfflineAudioContextOptions, length = 0, sampleRate = 0) {
    super(typeof first === "object" ? first.sampleRate : sampleRate);
    this.length = typeof first === "object" ? first.length : length;
  }
  // Tone's reverb waits for this, and then plays the silence as it would any sound.
  async startRendering() {
    gaveArtifactMadeUp("rendering sound, which is always silence here");
    return this.createBuffer(2, this.length, this.sampleRate);
  }
}

defineClasses({ BaseAudioContext: BaseContext, AudioContext: Context, OfflineAudioContext: OfflineContext, AudioListener: Listener, PeriodicWave: Wave });
define(globalThis, { webkitAudioContext: Context });
