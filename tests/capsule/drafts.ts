import type { Draft, Recorded } from '../../src/capsule/file/draft.js';

export const START = 1_000;

export function exchange(url: string, answer: string | Buffer, more: Partial<Recorded> = {}): Recorded {
  const response = { status: 200, statusText: 'OK', headers: {}, body: Buffer.from(answer), cookies: [] };
  const asked = { method: 'GET', url, headers: {}, body: undefined, resourceType: 'Fetch' };
  return { ...asked, index: 0, timestamp: START + 2, step: 0, response, ...more };
}

export function sight(more: Partial<Draft['steps'][number]> = {}): Draft['steps'][number] {
  const seen = { url: 'http://app.test/', dom: '<p>Hello</p>', accessibility: '- text "Hello"' };
  return { ...seen, screenshot: Buffer.from('picture'), label: 'one', sent: [], warnings: [], captureMs: 1, ...more };
}

/** What a capture of one step would have gathered. */
export function draft({ requests = [exchange('http://app.test/', 'Hello')], ...more }: Partial<Draft> = {}): Draft {
  return {
    id: 'one',
    startedAt: START,
    start: {
      environment: {
        browserBuild: 'Chrome/1',
        browserFlags: [],
        locale: 'en-US',
        timezone: 'UTC',
        viewport: { width: 800, height: 600 },
        deviceScaleFactor: 1,
        mobile: false,
        colorScheme: 'light',
        userAgent: 'Chrome',
        offline: false,
      },
      seeds: { initialTime: START, rngSeed: 'seed' },
      initialState: {
        url: 'http://app.test/',
        cookies: [],
        localStorage: [],
        sessionStorage: [],
        indexedDB: [],
        unsupportedState: [],
      },
      screenshotMasks: [],
    },
    requests: requests.map((each, index) => ({ ...each, index })),
    log: [
      { kind: 'response', at: START + 3, request: 0 },
      { kind: 'step', at: START + 4 },
    ],
    steps: [sight()],
    warnings: [],
    secrets: new Map(),
    isCookieRead: false,
    ...more,
  };
}
