import { expect, test } from 'vitest';
import { endpointOf, isSafeToRepeat, isWrite, keyOf, requestName } from '../../src/shake/requests.js';

const post = (path: string, body = '') => ({
  method: 'POST',
  url: `http://shop.test${path}`,
  headers: {},
  body: Buffer.from(body),
  resourceType: 'Fetch',
});

test.each([
  ['/ajax.php', 'call=medialist&ns=wiki'],
  ['/ajax.php', 'call=qsearch&q=tent'],
  ['/rpc', '{"jsonrpc":"2.0","method":"orders.getAll"}'],
  ['/graphql', '{"operationName":"FetchOrders"}'],
  ['/graphql', '{"query":"{ orders { id } }"}'],
  ['/ada/shop/markup', 'text=hello'],
  ['/api/orders', '{"pageSize":20}'],
  ['/orders/_search', '{}'],
])('POST %s with %s only reads', (path, body) => {
  expect(isWrite(post(path, body))).toBe(false);
});

test.each([
  ['/api/orders', '{"text":"Tea"}'],
  ['/api/playlist', '{}'],
  ['/api/checkout', '{}'],
  ['/api/check-in', '{}'],
  ['/api/reviews', '{}'],
  ['/ajax.php', 'action=add_to_wishlist'],
  ['/ajax.php?call=mediaupload', 'North'],
  ['/graphql', '{"query":"mutation Find { a }"}'],
])('POST %s with %s does harm when repeated', (path, body) => {
  expect(isSafeToRepeat(post(path, body), 200)).toBe(false);
});

test('a write that sets a value is safe to repeat, unless it created something', () => {
  const title = post('/issues/7/title', 'title=Tea');
  expect([isWrite(title), isSafeToRepeat(title, 200), isSafeToRepeat(title, 201)]).toEqual([true, true, false]);
});

test('each operation at one address is an endpoint of its own', () => {
  expect(endpointOf(requestName(post('/ajax.php?n=1', 'id=start&call=index')))).toBe('POST /ajax.php (index)');
});

test('the time in a query does not tell requests apart', () => {
  expect(keyOf(post('/a?1798613049701'))).toBe(keyOf(post('/a?1798613059999')));
  expect(keyOf(post('/a/1798613049701'))).not.toBe(keyOf(post('/a/1798613059999')));
});
