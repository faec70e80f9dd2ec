import { EventEmitter } from 'node:events';
import { expect, test } from 'vitest';
import { RequestDetails } from '../../src/browser/network/request-details.js';

// The page's process tells of a request and its response; the network's process tells their headers. Either may be first.
test.each([
  'request sent received response',
  'request sent response received',
  'request response sent received',
  'sent request received response',
  'sent request response received',
  'sent received request response',
])('the headers on the wire are kept when events come as: %s', (order) => {
  const cdp = new EventEmitter();
  const details = new RequestDetails(() => 'r1');
  details.watch(cdp);
  const requestId = '1.2';
  const events = {
    request: () => details.add(cdp, { id: 'r1', resourceType: 'fetch' }, { requestId, request: { url: '/' } }),
    response: () => cdp.emit('Network.responseReceived', { requestId, response: { headers: { ETag: '1' } } }),
    sent: () => cdp.emit('Network.requestWillBeSentExtraInfo', { requestId, headers: { Cookie: 'a=1' } }),
    received: () => cdp.emit('Network.responseReceivedExtraInfo', { requestId, headers: { 'Set-Cookie': 'a=2' } }),
  };
  for (const name of order.split(' ')) events[name]();
  expect(details.get('r1')).toMatchObject({
    requestHeaders: { cookie: 'a=1' },
    responseHeaders: { etag: '1', 'set-cookie': 'a=2' },
  });
});
