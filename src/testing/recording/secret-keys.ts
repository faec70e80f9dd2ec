import type { ActionRegistry } from '../../actions/registry.js';
import { SECRET_KEY } from '../../policy/redactor.js';
import type { ScriptStep } from './script.js';

/** Makes one step of a secret that was entered key by key, since a test's own may have another length. */
export function joinSecretKeys(steps: ScriptStep[], actions: ActionRegistry): ScriptStep[] {
  const typed = new Set<string>();
  return steps.flatMap((step) => {
    const { key, ...input } = step.input;
    const name = typeof key === 'string' ? SECRET_KEY.exec(key)?.[1] : undefined;
    if (!name) return step;
    if (typed.has(name)) return [];
    typed.add(name);
    const action = actions.find('browser_type');
    return { ...step, action, input: { ...input, value: `{{secret:${name}}}`, atCaret: true }, title: `Type ${name}` };
  });
}
