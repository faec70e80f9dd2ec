import { parseInput } from '../../actions/input.js';
import { shortName } from '../../actions/registry.js';
import { selectorsIn } from '../../actions/selector-fields.js';
import { quote, shorten } from '../../protocol/text.js';
import type { Step, StepCall } from '../scenario.js';

const SELECTORS_NAMED = 3;

function verbOf(written: string): string {
  const words = shortName(written).replace(/_|\B(?=[A-Z])/g, ' ');
  return words.charAt(0).toUpperCase() + words.slice(1).toLowerCase();
}

/** What reports call a step. It never holds what is typed, which may be a password that no field has yet shown to be one. */
export function stepTitle(step: Step, call: StepCall): string {
  if (step.name) return step.name;
  const { action } = call;
  const { input } = parseInput(action, call.input);
  const declared = 'title' in action.replay && action.replay.title?.(input);
  if (declared) return declared;
  const selectors = [...selectorsIn(action, input).values()].slice(0, SELECTORS_NAMED);
  const targets = selectors.map((selector) => quote(selector, 80)).join(', ');
  const { value, key, expected } = input;
  const parts = [
    verbOf(step.action),
    typeof step.url === 'string' && input.url && `${action.effect === 'act' ? 'to ' : ''}${shorten(step.url, 200)}`,
    typeof key === 'string' && ([...key].length > 1 ? key : 'a character'),
    typeof expected === 'string' && quote(expected, 80),
    value !== undefined && 'a value',
    targets && (value !== undefined || key !== undefined) && 'in',
    targets,
  ];
  return parts.filter(Boolean).join(' ');
}
