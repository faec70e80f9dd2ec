/** The properties of `npm test`, with many more cases each. */
import { describe, vi } from 'vitest';

vi.setConfig({ testTimeout: 600_000 });

describe('URL rules', () => import('../policy/url-rules.test.js'));
describe('control of a space', () => import('../policy/control.test.js'));
describe('scenarios and recordings', () => import('../testing/file-properties.test.js'));
describe('capsule files', () => import('../capsule/archive.test.js'));
describe('secrets in capsules', () => import('../capsule/seal.test.js'));
describe('selectors', () => import('../page/selector-properties.test.js'));
describe('selectors beside Playwright', () => import('../page/selectors/playwright.test.js'));
describe('relay messages', () => import('../cluster/message-properties.test.js'));
describe('replies, before and after', () => import('../page/before-after.test.js'));
