import type { Band } from './band.js';
import { costOf, fullSize, type Item } from './item.js';

export const LINE_CHARS = 1500;

export interface Allowance {
  /** Tokens after which a walk stays within the viewport. It stops for good at three times as many. */
  budget: number;
  /** For a walk with no budget: the printed size after which it stops. */
  chars?: number | undefined;
  band?: Band | undefined;
}

/** What a walk has found so far, in the unit of its allowance. */
export class TokenBudget {
  spent = 0;
  readonly #limit: number;

  constructor(private readonly allowance: Allowance) {
    this.#limit = allowance.chars ?? allowance.budget * 3;
  }

  get isOver(): boolean {
    return this.spent > this.#limit;
  }

  readonly add = (item: Item): void => {
    const { band, budget } = this.allowance;
    if (budget !== Infinity) this.spent += costOf(item, LINE_CHARS);
    // Text may yet be folded into another line, so only its own length is certain.
    else this.spent += item.usable ? fullSize(item) : item.value.length;
    if (band && this.spent > budget) band.bottom = innerHeight;
  };
}
