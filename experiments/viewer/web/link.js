// A page's link to the game that the server keeps: one request at a time, and never out of date.

import { CONFLICT, request } from "client";
import { data } from "dom";

const POLL = 1000; // Milliseconds between looks at whether another tab has moved, or the server is back.

/** `onChange(isNewPosition)` is called after every exchange. */
export class Link {
  state = null; // The server's last word.
  problem = null; // Why the last exchange failed, if it did.
  #isCutOff = false; // Whether that was for want of any answer.
  #queue = Promise.resolve();
  #pending = 0;
  #onChange;

  constructor(onChange) {
    this.#onChange = onChange;
    setInterval(() => this.#look(), POLL);
    document.addEventListener("visibilitychange", () => this.#look());
  }

  get isIdle() {
    return this.#pending === 0;
  }

  get gameId() {
    return this.state.position.split("/")[0];
  }

  /** Run `task` once all earlier ones are over. */
  run(task) {
    this.#pending += 1;
    this.#queue = this.#queue.then(async () => {
      const before = this.state?.position;
      try {
        await task();
        [this.problem, this.#isCutOff] = [null, false];
      } catch (error) {
        [this.problem, this.#isCutOff] = [error.message, !error.status];
      }
      this.#pending -= 1;
      this.#onChange(this.state?.position !== before);
    });
  }

  /** Learn where the game stands. A server that has restarted at no table is led back to ours. */
  async sync() {
    let state = await request("/state");
    if (!state.chosen && this.state) {
      await request("/resume", { id: this.gameId }).catch(() => {}); // It may be over.
      state = await request("/state");
    }
    if (state.table !== data.table || !state.chosen) {
      location.reload();
      await new Promise(() => {});
    }
    this.state = state;
  }

  /** The answer to a request about `position`, or null if the game has moved on from there. */
  async ask(path, position, body) {
    const send = () => request(path, { position, ...body });
    try {
      return await send();
    } catch (error) {
      if (error.status !== CONFLICT) throw error;
      await this.sync();
      return this.state.position === position ? send() : null;
    }
  }

  /** Like `ask`, for a request that changes the game. Say whether it did. */
  async change(path, position, body) {
    const state = await this.ask(path, position, body);
    this.state = state ?? this.state;
    return state !== null;
  }

  async #look() {
    if (!this.isIdle || document.hidden) return;
    const seen = await request("/position").catch(() => null);
    const isStale = this.#isCutOff || seen?.position !== this.state?.position;
    if (seen && this.isIdle && isStale) this.run(() => this.sync());
  }
}
