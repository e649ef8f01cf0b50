/** Sounds, made as they are played. */

import { stored } from "../../shared/stored";

export const muted = stored("muted", false);

/** Each note is a pitch in hertz, a start and a length in seconds. */
const SOUNDS = {
  chip: [
    [2400, 0, 0.04],
    [3100, 0.05, 0.05],
  ],
  card: [[520, 0, 0.06]],
  tick: [[880, 0, 0.07]],
  open: [
    [587, 0, 0.15],
    [880, 0.12, 0.25],
  ],
  refused: [[160, 0, 0.2]],
  win: [523, 587, 659, 784, 1047].map((pitch, at) => [pitch, at * 0.09, 0.3]),
  lose: [330, 262].map((pitch, at) => [pitch, at * 0.18, 0.3]),
};

let audio: AudioContext | undefined;

// Browsers allow sound only after a touch or a key.
for (const gesture of ["click", "keydown"]) {
  addEventListener(gesture, () => {
    audio ??= window.AudioContext && new AudioContext();
    void audio?.resume();
  });
}

export function play(sound: keyof typeof SOUNDS): void {
  if (!audio || muted.peek() || document.hidden) return;
  for (const [pitch, after, seconds] of SOUNDS[sound]) {
    const at = audio.currentTime + after;
    const [note, volume] = [audio.createOscillator(), audio.createGain()];
    note.type = "triangle";
    note.frequency.value = pitch;
    volume.gain.setValueAtTime(0.15, at);
    volume.gain.exponentialRampToValueAtTime(0.001, at + seconds);
    note.connect(volume).connect(audio.destination);
    note.start(at);
    note.stop(at + seconds);
  }
}
