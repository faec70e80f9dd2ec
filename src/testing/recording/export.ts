import type { ActionRegistry } from '../../actions/registry.js';
import { SECRET_PLACEHOLDER } from '../../policy/redactor.js';
import { playwrightTestOf } from './playwright-test.js';
import type { Recording } from './recording.js';
import { scenarioOf, scriptOf } from './script.js';

export const EXPORT_FORMATS = ['scenario', 'playwright'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export interface Exported {
  text: string;
  extension: string;
  warnings: string[];
}

export function exportRecording(recording: Recording, format: ExportFormat, actions: ActionRegistry): Exported {
  const script = scriptOf(recording, actions);
  const scenario = `${JSON.stringify(scenarioOf(script), null, 2)}\n`;
  const secrets = new Set([...scenario.matchAll(SECRET_PLACEHOLDER)].map(([, name]) => `BROWSER_SECRET_${name}`));
  const warnings = [
    ...script.warnings,
    ...(script.steps.some(({ action }) => action.replay.as !== 'input') ? [] : ['The recording has no assertions.']),
    ...(secrets.size ? [`To run it, set ${[...secrets].join(', ')}.`] : []),
  ];
  if (format === 'scenario') return { text: scenario, extension: 'scenario.json', warnings };
  const test = playwrightTestOf(script);
  return { text: test.text, extension: 'spec.js', warnings: [...warnings, ...test.warnings] };
}
