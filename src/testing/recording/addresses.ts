import { isPagePath } from '../../actions/conditions/local-page.js';
import { typedUrl } from '../../policy/policy.js';
import { addressField } from '../scenario.js';

interface Step {
  action: Parameters<typeof addressField>[0];
  input: Record<string, unknown>;
}

/** What a step opens is read as the address bar reads it. What it checks is taken as written. */
function addressOf({ action, input }: Step): URL | undefined {
  const address = input[addressField(action, input)];
  if (typeof address !== 'string' || isPagePath(address)) return undefined;
  return (action.replay.as === 'input' ? typedUrl(address) : URL.parse(address)) ?? undefined;
}

/** A pattern matches anywhere in a URL, which it would no longer do with the base URL before it. */
function relativePattern(given: string, path: string | undefined): string {
  if (path !== undefined) return path.includes('*') ? path : `${path}*`;
  return given.startsWith('/') && !given.includes('*') ? `*${given}*` : given;
}

function relativeAddress(step: Step, field: string, given: string, baseUrl: string | undefined): string {
  // A URL would escape the braces of a secret's placeholder.
  const whole = given.includes('{{') ? given : (addressOf(step)?.href ?? given);
  const path = baseUrl && whole.startsWith(`${baseUrl}/`) ? whole.slice(baseUrl.length) : undefined;
  if (field === 'url' && step.action.replay.as !== 'input') return relativePattern(given, path);
  // A path that starts with two slashes would be read as a host.
  return path === undefined || path.startsWith('//') ? whole : path;
}

/** Makes addresses on the first origin into paths, so that a test can be pointed at another. */
export function relativeAddresses<Each extends Step>(steps: Each[]): { baseUrl: string | undefined; steps: Each[] } {
  const baseUrl = steps.map(addressOf).find((url) => url?.protocol.startsWith('http'))?.origin;
  const rewritten = (step: Each): Each => {
    const field = addressField(step.action, step.input);
    const given = step.input[field];
    if (typeof given !== 'string') return step;
    return { ...step, input: { ...step.input, [field]: relativeAddress(step, field, given, baseUrl) } };
  };
  return { baseUrl, steps: steps.map(rewritten) };
}
