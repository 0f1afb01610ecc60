// Runs on the audio thread, and hands the microphone's samples on as 16-bit PCM.

const SAMPLES_A_FRAME = 1600;

class Capture extends AudioWorkletProcessor {
  /** @type {number[]} */
  #samples = [];

  /** @param {Float32Array[][]} inputs */
  process([channels]) {
    this.#samples.push(...(channels?.[0] ?? []));
    if (this.#samples.length >= SAMPLES_A_FRAME) {
      const clipped = this.#samples.splice(0).map((sample) => Math.max(-1, Math.min(1, sample)));
      this.port.postMessage(Int16Array.from(clipped, (sample) => sample * 0x7fff));
    }
    return true;
  }
}

registerProcessor("capture", Capture);
