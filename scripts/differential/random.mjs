/** A seeded source of choices (mulberry32). */
export class Random {
  /** @param {number} seed */
  constructor(seed) {
    this.state = seed;
  }

  /** @returns {number} A fraction from 0 up to 1. */
  next() {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  /**
   * @param {number} least
   * @param {number} most
   * @returns {number}
   */
  between(least, most) {
    return least + Math.floor(this.next() * (most - least + 1));
  }

  /**
   * @param {number} share
   * @returns {boolean}
   */
  chance(share) {
    return this.next() < share;
  }

  /**
   * @template T
   * @param {readonly T[]} items
   * @returns {T}
   */
  pick(items) {
    return /** @type {T} */ (items[this.between(0, items.length - 1)]);
  }

  /**
   * @template T
   * @param {number} least
   * @param {number} most
   * @param {(index: number) => T} make
   * @returns {T[]}
   */
  several(least, most, make) {
    const length = this.between(least, most);
    return Array.from({ length }, (_, index) => make(index));
  }

  /**
   * @param {number} share
   * @param {() => string} make
   * @returns {string} What `make` gives, or nothing.
   */
  maybe(share, make) {
    return this.chance(share) ? make() : "";
  }
}
