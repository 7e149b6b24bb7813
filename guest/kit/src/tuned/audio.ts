// What Tone takes from standardized-audio-context, as the page's own Web Audio.
export const { AudioBuffer, AudioContext, AudioWorkletNode, OfflineAudioContext } = globalThis;

export const isAnyAudioContext = (value: unknown) => value instanceof AudioContext;
export const isAnyOfflineAudioContext = (value: unknown) => value instanceof OfflineAudioContext;
export const isAnyAudioNode = (value: unknown) => value instanceof AudioNode;
export const isAnyAudioParam = (value: unknown) => value instanceof AudioParam;
export const isSupported = async () => true;
