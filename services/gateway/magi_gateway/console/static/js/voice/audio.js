// The microphone and the loudspeaker, as streams of 16-bit mono PCM.

const RECOGNISER_HZ = 16_000;

/** @param {(pcm: Int16Array<ArrayBuffer>) => void} onFrame @param {AbortSignal} signal Releases the microphone. */
export async function record(onFrame, signal) {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true });
  const context = new AudioContext({ sampleRate: RECOGNISER_HZ });
  function release() {
    for (const track of stream.getTracks()) track.stop();
    context.close();
  }
  if (signal.aborted) return release();
  signal.addEventListener("abort", release);
  await context.audioWorklet.addModule("/static/js/voice/capture.js");
  if (signal.aborted) return;
  const mono = { numberOfOutputs: 0, channelCount: 1 };
  const capture = new AudioWorkletNode(context, "capture", {
    ...mono,
    channelCountMode: "explicit",
  });
  capture.port.onmessage = ({ data }) => signal.aborted || onFrame(data);
  context.createMediaStreamSource(stream).connect(capture);
}

/** Plays chunks end to end. */
export class Loudspeaker {
  #context;
  #until = 0;

  /** @param {number} sampleRate @param {AbortSignal} signal Silences it. */
  constructor(sampleRate, signal) {
    // At the speech's own rate, since chunks that are resampled one by one click where they meet.
    this.#context = new AudioContext({ sampleRate });
    signal.addEventListener("abort", () => this.#context.close());
  }

  /** @param {ArrayBuffer} pcm */
  play(pcm) {
    const context = this.#context;
    const samples = Float32Array.from(new Int16Array(pcm), (sample) => sample / 0x8000);
    const buffer = context.createBuffer(1, samples.length, context.sampleRate);
    buffer.copyToChannel(samples, 0);
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    const start = Math.max(this.#until, context.currentTime);
    source.start(start);
    this.#until = start + buffer.duration;
  }

  get secondsLeft() {
    return Math.max(this.#until - this.#context.currentTime, 0);
  }
}
