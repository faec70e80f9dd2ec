/** A way to find an element again after the page has been rebuilt. */

export type LocatorStep =
  /** With `pattern`, the name or value is a regular expression. */
  | { by: 'role'; role: string; name?: string | undefined; pattern?: true | undefined }
  | { by: 'label' | 'placeholder' | 'text'; value: string; pattern?: true | undefined }
  /** A `selector` is in the tools' own syntax, as a caller gave it. */
  | { by: 'testid' | 'css' | 'xpath' | 'selector'; value: string }
  | { by: 'row'; tag: string; text: string };

/** What a check reads: all of a selector's matches, or an element's text, or the attribute after the `@`. */
export type Checked = 'matches' | 'text' | `@${string}`;

/** What a page took a selector for. With `either`, it found nothing as visible text and nothing as CSS. */
export const READINGS = ['text', 'selector', 'either'] as const;
export type Reading = (typeof READINGS)[number];

export interface LocateRequest {
  /** As the caller gave it. It is empty for an element that a person used. */
  selector: string;
  /** To `look` is at the selector's first match. Any other use is of the target that the page has kept. */
  use: 'look' | 'click' | 'other';
  checks?: Checked | undefined;
}

export interface Locator {
  steps: LocatorStep[];
  /** CSS for each `iframe` around the element, outermost first. */
  frames: string[];
  /** The `type` of an `input`. */
  inputType?: string | undefined;
  /** Another part of its widget lay over its middle, such as the box that is drawn for a checkbox. */
  overlaid?: true | undefined;
  /** The state that a checkbox, switch or radio button was in when it was found. */
  checked?: boolean | 'mixed' | undefined;
}

/** The elements that a selector matches: how many, and the first few, each with a selector of its own. */
export interface Choices {
  count: number;
  choices: { label: string; selector: string }[];
}

function stepSelector(step: LocatorStep): string {
  const words = (value: string): string => ('pattern' in step && step.pattern ? `/${value}/` : JSON.stringify(value));
  switch (step.by) {
    case 'role':
      return `role=${step.role}${step.name ? `[name=${words(step.name)}]` : ''}`;
    case 'row':
      return `${step.tag}:has-text(${words(step.text)})`;
    case 'selector':
      return step.value;
    case 'css':
    case 'xpath':
      return `${step.by}=${step.value}`;
    default:
      return `${step.by === 'testid' ? 'data-testid' : step.by}=${words(step.value)}`;
  }
}

export function selectorOf(steps: LocatorStep[]): string {
  return steps.map(stepSelector).join(' >> ');
}
