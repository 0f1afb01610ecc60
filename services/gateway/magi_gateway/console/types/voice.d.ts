interface Voice {
  available: boolean;
  max_seconds: number;
}

type VoiceFrame = { seq?: number; error?: Problem } & (
  | { type: "ack"; ref: string | null }
  | { type: "transcript"; text: string }
  | { type: "speech_start"; text: string; sample_rate: number }
  | { type: "speech_end" }
);

// What the audio thread has, and TypeScript's DOM library lacks.
declare class AudioWorkletProcessor {
  port: MessagePort;
}
declare function registerProcessor(name: string, processor: typeof AudioWorkletProcessor): void;
