import type Axe from 'axe-core';
import type { Audited } from '../../protocol/debug.js';
import { findingOf } from './findings.js';
import type { Namer } from './obstacles.js';

/** An element with the id `axe` is a global too, until the script has run. */
export function loadedAxe(): typeof Axe | undefined {
  return Object.getOwnPropertyDescriptor(globalThis, 'axe')?.value;
}

export async function auditAccessibility(axe: typeof Axe, name: Namer): Promise<Audited> {
  // Preloading makes requests, and frames are asked by messages: the page would notice both.
  const options = { elementRef: true, preload: false, iframes: false, selectors: false };
  const { violations, incomplete } = await axe.run(document, options);
  const describe = ({ element, any }: Axe.NodeResult): string => {
    const contrast = any.find(({ data }) => data?.contrastRatio)?.data;
    const colours = contrast ? `: ${contrast.contrastRatio}:1, ${contrast.fgColor} on ${contrast.bgColor}` : '';
    return (element ? name(element) : 'the page') + colours;
  };
  const findings = violations.flatMap(({ impact, help, id, nodes }) =>
    findingOf(impact ?? 'minor', `${help} (${id})`, nodes, describe),
  );
  const undecided = incomplete.map(({ id, nodes }) => `${id} ×${nodes.length}`);
  return { findings, notes: undecided.length ? [`axe-core could not decide: ${undecided.join(', ')}`] : [] };
}
