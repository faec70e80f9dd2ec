/** A way to find an element again after the page has been rebuilt. */

export type LocatorStep =
  | { by: 'role'; role: string; name?: string | undefined }
  | { by: 'label' | 'placeholder' | 'testid' | 'text' | 'css' | 'xpath'; value: string }
  | { by: 'row'; tag: string; text: string };

/** What a check reads: all of a selector's matches, or an element's text, or the attribute after the `@`. */
export type Checked = 'matches' | 'text' | `@${string}`;

export interface Locator {
  steps: LocatorStep[];
  /** CSS for each `iframe` around the element, outermost first. */
  frames: string[];
  /** The `type` of an `input`. */
  inputType?: string | undefined;
  /** The state that a checkbox, switch or radio button was in when it was found. */
  checked?: boolean | 'mixed' | undefined;
}

function stepSelector(step: LocatorStep): string {
  switch (step.by) {
    case 'role':
      return `role=${step.role}${step.name ? `[name=${JSON.stringify(step.name)}]` : ''}`;
    case 'row':
      return `${step.tag}:has-text(${JSON.stringify(step.text)})`;
    case 'css':
    case 'xpath':
      return `${step.by}=${step.value}`;
    default:
      return `${step.by === 'testid' ? 'data-testid' : step.by}=${JSON.stringify(step.value)}`;
  }
}

export function selectorOf(steps: LocatorStep[]): string {
  return steps.map(stepSelector).join(' >> ');
}
