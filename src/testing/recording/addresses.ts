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

/** Makes addresses on the first origin into paths, so that a test can be pointed at another. */
export function relativeAddresses<Each extends Step>(steps: Each[]): { baseUrl: string | undefined; steps: Each[] } {
  const baseUrl = steps.map(addressOf).find((url) => url?.protocol.startsWith('http'))?.origin;
  const rewritten = (step: Each): Each => {
    const field = addressField(step.action, step.input);
    const [given, url] = [step.input[field], addressOf(step)];
    if (typeof given !== 'string') return step;
    // A URL would escape the braces of a secret's placeholder.
    const whole = given.includes('{{') ? given : (url?.href ?? given);
    const path = baseUrl && whole.startsWith(`${baseUrl}/`) ? whole.slice(baseUrl.length) : undefined;
    const isPattern = field === 'url' && step.action.replay.as !== 'input';
    // A pattern matches anywhere in a URL, which it would no longer do with the base URL before it.
    const pattern = path === undefined ? given : path.includes('*') ? path : `${path}*`;
    const loose = path === undefined && given.startsWith('/') && !given.includes('*') ? `*${given}*` : pattern;
    const address = isPattern ? loose : path === undefined || path.startsWith('//') ? whole : path;
    return { ...step, input: { ...step.input, [field]: address } };
  };
  return { baseUrl, steps: steps.map(rewritten) };
}
