import { randomInt } from 'node:crypto';

const PLACEHOLDER = '{{unique}}';
const LENGTH = 10;

/** Only lower-case letters, so that it may stand in a person's name, an address, a selector or a pattern. */
function uniqueValue(): string {
  return String.fromCharCode(...Array.from({ length: LENGTH }, () => 97 + randomInt(26)));
}

/** The steps with one new value in place of every `{{unique}}`, and that value if any uses it. */
export function withUniqueValue<Step>(steps: Step[]): { steps: Step[]; unique?: string } {
  const text = JSON.stringify(steps);
  if (!text.includes(PLACEHOLDER)) return { steps };
  const unique = uniqueValue();
  return { steps: JSON.parse(text.replaceAll(PLACEHOLDER, unique)), unique };
}
