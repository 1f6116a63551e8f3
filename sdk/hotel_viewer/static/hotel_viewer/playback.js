// Tracks the current step, and advances it with a timer during playback.

export const SPEEDS = [0.5, 1, 2, 4, 8, 16];

/** How many milliseconds a frame is shown at normal speed, which is long enough to read its text. */
export function readingTime({ story }) {
  const letters = story.flatMap(({ parts }) => parts).reduce((sum, part) => sum + (part.length ?? 8), 0);
  return Math.min(3600, 350 + 15 * letters);
}

export class Playback {
  step = 0;
  speed = 1;
  playing = false;
  #timer = null;

  /** `onChange` is called after every change, with the duration of the step's animation in milliseconds. */
  constructor({ frames, moments }, onChange) {
    this.frames = frames;
    this.last = frames.length - 1;
    this.onChange = onChange;
    this.turnEnds = frames.flatMap(({ next }, step) => (!next || next.die === "move" ? [step] : []));
    this.momentSteps = moments.map(({ step }) => step);
  }

  /** Go to a step and pause, since a user who seeks wants to look at it. */
  seek(step) {
    this.playing = false;
    this.#goTo(step);
  }

  stepBy(direction) {
    this.seek(this.step + direction);
  }

  turnBy(direction) {
    this.#jump(this.turnEnds, direction);
  }

  momentBy(direction) {
    this.#jump(this.momentSteps, direction);
  }

  /** The start of the turn that holds the middle step. */
  getMidgameStep() {
    return this.turnEnds.findLast((step) => step <= this.last / 2);
  }

  toggle() {
    this.playing = !this.playing;
    if (!this.playing) this.#goTo(this.step);
    else this.#goTo(this.step === this.last ? 0 : this.step + 1);
  }

  setSpeed(speed) {
    if (!SPEEDS.includes(speed)) return;
    this.speed = speed;
    this.#goTo(this.step);
  }

  #jump(steps, direction) {
    if (direction > 0) this.seek(steps.find((step) => step > this.step) ?? this.last);
    else this.seek(steps.findLast((step) => step < this.step) ?? 0);
  }

  #goTo(target) {
    clearTimeout(this.#timer);
    const step = Math.max(0, Math.min(this.last, target));
    const delay = readingTime(this.frames[step]) / this.speed;
    const duration = step === this.step + 1 ? Math.min(delay * 0.75, 1100) : 0;
    this.step = step;
    this.playing &&= step < this.last;
    if (this.playing) this.#timer = setTimeout(() => this.#goTo(step + 1), delay);
    this.onChange(duration);
  }
}
