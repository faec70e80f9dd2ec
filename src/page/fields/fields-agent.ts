import type * as Api from '../../protocol/fields.js';
import { tidy } from '../../protocol/text.js';
import type { Fields } from '../aim/fields.js';
import type { Finder } from '../aim/finder.js';
import { type Dom, isToggle } from '../dom.js';
import { Refusal } from '../refusal.js';
import type { Snapshotter } from '../see/snapshotter.js';
import { DropdownChoice, openerOf } from './dropdowns.js';
import { FormFill } from './forms.js';
import { chooseIn } from './options.js';
import { refFor } from './ref-for.js';

/** A click on one of these would do something else than show options. */
const NO_DROPDOWN = 'a[href]:not([href^="#"], [href^=javascript]), input:is([type=submit], [type=file]), textarea';

/** The part of the page's agent that deals with dropdowns and forms. */
export class FieldsAgent implements Api.FieldsApi {
  readonly #form: FormFill;
  #choice: DropdownChoice | undefined;

  constructor(
    private readonly dom: Dom,
    private readonly sight: Snapshotter,
    private readonly finder: Finder,
    private readonly fields: Fields,
    private readonly target: () => Element,
  ) {
    this.#form = new FormFill(dom, finder, sight.values, this.#refOf);
  }

  choose(wanted: string[], isWhole: boolean): string[] {
    return chooseIn(this.target() as HTMLSelectElement, wanted, isWhole);
  }

  chosen(): string[] | undefined {
    const select = this.target() as HTMLSelectElement;
    return select.isConnected ? [...select.selectedOptions].map(({ label }) => tidy(label)) : undefined;
  }

  drawnDropdown(): Api.DrawnDropdown | undefined {
    const target = this.target();
    const field = this.fields.behind(target, 'select');
    const opener = openerOf(this.dom, field) ?? (field.checkVisibility() ? undefined : openerOf(this.dom, target));
    if (!opener && field instanceof HTMLSelectElement) return undefined;
    const element = opener ?? target.closest('label')?.control ?? target;
    const submits = element instanceof HTMLButtonElement && element.form && element.type === 'submit';
    if (!opener && (submits || isToggle(element) || element.matches(NO_DROPDOWN)))
      throw new Refusal('BAD_INPUT', `${this.finder.label(target)} is not a dropdown.`, 'Click it instead.');
    this.#choice = new DropdownChoice(this.dom, element, this.#refOf);
    return this.#choice.describe();
  }

  describeDropdown(): Api.DrawnDropdown {
    return this.#current().describe();
  }

  dropdownState(): Api.DropdownState {
    return this.#current().state();
  }

  findOption(label: string): Api.DrawnOption | undefined {
    return this.#current().find(label);
  }

  labelOfValue(value: string): string | undefined {
    return this.#current().labelOfValue(value);
  }

  selectFilter(): string | undefined {
    return this.#current().selectFilter();
  }

  scrollOptions(to: 'start' | 'next'): boolean {
    return this.#current().scroll(to);
  }

  showsOption(label: string): Api.Shown {
    return this.#current().shows(label);
  }

  planField(request: Api.FieldRequest): Api.FieldPlan {
    return this.#form.plan(request, (element) => this.fields.behind(this.fields.behind(element, 'type'), 'select'));
  }

  noteFilled(): void {
    this.#form.noteFilled();
  }

  reviewForm(): Api.FormReview {
    return this.#form.review();
  }

  readonly #refOf = (element: Element): string => refFor(this.dom, this.sight.refs, this.finder, element);

  #current(): DropdownChoice {
    if (this.#choice) return this.#choice;
    throw new Refusal('STALE_REF', 'The page changed, so the dropdown is stale.', 'Take a new snapshot.');
  }
}
