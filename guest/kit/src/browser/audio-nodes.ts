// Web Audio's nodes, parameters and buffers. They keep what they are told, and make no sound.
import { define, defineClasses, noop, noops } from "./define";
import { gaveMadeUp } from "./madeup";

const floatMax = 3.4028234663852886e38;

function finite(method: string, ...values: unknown[]): void {
  if (!values.every((value) => Number.isFinite(Number(value)))) throw new TypeError(`Failed to ${method} on 'AudioParam': The provided float value is non-finite.`);
}

export class Param {
  #value: number;
  minValue = -floatMax;
  maxValue = floatMax;
  automationRate = "a-rate";

  constructor(public defaultValue: number) {
    this.#value = defaultValue;
  }
  get value(): number {
    return this.#value;
  }
  set value(value: number) {
    finite("set the 'value' property", value);
    this.#value = Number(value);
  }
}

for (const method of ["setValueAtTime", "linearRampToValueAtTime", "exponentialRampToValueAtTime", "setTargetAtTime"]) {
  define(Param.prototype, {
    [method](value: number, time: number) {
      finite(`execute '${method}'`, value, time);
      if (method.startsWith("exponential") && Number(value) === 0) {
        throw new RangeError(`Failed to execute '${method}' on 'AudioParam': The float target value provided (0) should not be in the range (-1.40130e-45, 1.40130e-45).`);
      }
      return this;
    },
  });
}
for (const method of ["setValueCurveAtTime", "cancelScheduledValues", "cancelAndHoldAtTime"]) {
  define(Param.prototype, {
    [method]() {
      return this;
    },
  });
}

export class SoundBuffer {
  length: number;
  sampleRate: number;
  numberOfChannels: number;
  #channels: Float32Array[] = [];

  constructor({ length, sampleRate, numberOfChannels = 1 }: AudioBufferOptions) {
    this.length = Math.trunc(length);
    this.sampleRate = sampleRate;
    this.numberOfChannels = numberOfChannels;
  }
  get duration(): number {
    return this.length / this.sampleRate;
  }
  getChannelData(channel: number): Float32Array {
    return (this.#channels[channel] ??= new Float32Array(this.length));
  }
  copyToChannel(source: Float32Array, channel: number, start = 0): void {
    this.getChannelData(channel).set(source.subarray(0, this.length - start), start);
  }
  copyFromChannel(target: Float32Array, channel: number, start = 0): void {
    target.set(this.getChannelData(channel).subarray(start, start + target.length));
  }
}

export class SoundNode extends EventTarget {
  constructor(public context: BaseAudioContext) {
    super();
  }
  connect(target: unknown): unknown {
    if (target instanceof SoundNode) return target;
    if (!(target instanceof Param)) throw new TypeError("Failed to execute 'connect' on 'AudioNode': Overload resolution failed.");
    return undefined;
  }
}
define(SoundNode.prototype, {
  ...{ numberOfInputs: 1, numberOfOutputs: 1, channelCount: 2, channelCountMode: "max", channelInterpretation: "speakers" },
  disconnect: noop,
});

class Source extends SoundNode {
  #started = false;
  #ending?: ReturnType<typeof setTimeout>;

  start(when = 0, offset = 0, duration?: number): void {
    if (this.#started) throw new DOMException("Failed to execute 'start' on 'AudioScheduledSourceNode': cannot call start more than once.", "InvalidStateError");
    this.#started = true;
    const { buffer, loop } = this as Partial<AudioBufferSourceNode>;
    if (buffer && !loop) this.stop(Math.max(when, this.context.currentTime) + (duration ?? buffer.duration - offset));
  }
  stop(when = 0): void {
    if (!this.#started) throw new DOMException("Failed to execute 'stop' on 'AudioScheduledSourceNode': cannot call stop without calling start first.", "InvalidStateError");
    clearTimeout(this.#ending);
    this.#ending = setTimeout(() => this.dispatchEvent(new Event("ended")), (when - this.context.currentTime) * 1000);
  }
}
define(Source.prototype, { numberOfInputs: 0 });

/** Declares a kind of node by the defaults of its parameters, and its other members. */
function kind(Base: typeof SoundNode, params: Record<string, number>, members: object = {}) {
  const defaults = Object.entries(params);
  class Kind extends Base {
    constructor(context: BaseAudioContext, options: Record<string, unknown> = {}) {
      super(context);
      Object.assign(this, options);
      for (const [name, value] of defaults) Object.defineProperty(this, name, { value: new Param(Number(options[name] ?? value)), writable: false });
    }
  }
  define(Kind.prototype, members);
  return Kind;
}

const silence = (level: number) => (samples: Float32Array) => {
  gaveMadeUp("analysing sound, which is always silence here");
  samples.fill(level);
};

export const position = { positionX: 0, positionY: 0, positionZ: 0 };

export const nodes = {
  GainNode: kind(SoundNode, { gain: 1 }),
  DelayNode: kind(SoundNode, { delayTime: 0 }),
  StereoPannerNode: kind(SoundNode, { pan: 0 }),
  ConstantSourceNode: kind(Source, { offset: 1 }),
  OscillatorNode: kind(Source, { frequency: 440, detune: 0 }, { type: "sine", setPeriodicWave: noop }),
  AudioBufferSourceNode: kind(Source, { playbackRate: 1, detune: 0 }, { buffer: null, loop: false, loopStart: 0, loopEnd: 0 }),
  BiquadFilterNode: kind(SoundNode, { frequency: 350, detune: 0, Q: 1, gain: 0 }, { type: "lowpass", getFrequencyResponse: noop }),
  IIRFilterNode: kind(SoundNode, {}, { getFrequencyResponse: noop }),
  DynamicsCompressorNode: kind(SoundNode, { threshold: -24, knee: 30, ratio: 12, attack: 0.003, release: 0.25 }, { reduction: 0 }),
  ConvolverNode: kind(SoundNode, {}, { buffer: null, normalize: true }),
  WaveShaperNode: kind(SoundNode, {}, { curve: null, oversample: "none" }),
  ChannelMergerNode: kind(SoundNode, {}, { numberOfInputs: 6 }),
  ChannelSplitterNode: kind(SoundNode, {}, { numberOfOutputs: 6 }),
  ScriptProcessorNode: kind(SoundNode, {}, { bufferSize: 4096 }),
  AudioDestinationNode: kind(SoundNode, {}, { maxChannelCount: 2, numberOfOutputs: 0 }),
  MediaElementAudioSourceNode: kind(SoundNode, {}, { numberOfInputs: 0 }),
  MediaStreamAudioSourceNode: kind(SoundNode, {}, { numberOfInputs: 0 }),
  MediaStreamAudioDestinationNode: kind(SoundNode, {}),
  PannerNode: kind(SoundNode, { ...position, orientationX: 1, orientationY: 0, orientationZ: 0 }, {
    ...{ panningModel: "equalpower", distanceModel: "inverse", refDistance: 1, maxDistance: 10000, rolloffFactor: 1 },
    ...{ coneInnerAngle: 360, coneOuterAngle: 360, coneOuterGain: 0, ...noops("setPosition setOrientation") },
  }),
  AnalyserNode: kind(SoundNode, {}, {
    ...{ fftSize: 2048, minDecibels: -100, maxDecibels: -30, smoothingTimeConstant: 0.8 },
    get frequencyBinCount(): number {
      return (this as unknown as AnalyserNode).fftSize / 2;
    },
    ...{ getByteFrequencyData: silence(0), getByteTimeDomainData: silence(128) },
    ...{ getFloatFrequencyData: silence(-Infinity), getFloatTimeDomainData: silence(0) },
  }),
};

defineClasses({ ...nodes, AudioNode: SoundNode, AudioScheduledSourceNode: Source, AudioParam: Param, AudioBuffer: SoundBuffer });
