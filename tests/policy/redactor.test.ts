import { describe, expect, test } from 'vitest';
import { isCardNumber } from '../../src/policy/credentials.js';
import { Redactor } from '../../src/policy/redactor.js';

function learnt(shown: string, secret: string): Redactor {
  const redactor = new Redactor(() => shown);
  redactor.add(secret);
  return redactor;
}

test.each([
  ['Zq7 "kv&<é>', ['Zq7 &quot;kv&amp;&lt;é&gt;', 'Zq7+%22kv%26%3c%c3%a9%3e', 'Zq7 \\"kv\\u0026\\u003c\\u00e9\\u003e']],
  ['4242424242424242', ['4242 4242 4242 4242', '4242-4242-4242-4242', '4242+4242+4242+4242']],
  ['481 516', ['481516', '481-516']],
])('%s is masked however it is spelt', (secret, echoes) => {
  for (const echo of echoes) expect(learnt('', secret).text(`/got/${echo}.`)).toBe('/got/••••.');
});

describe('a password that is an ordinary word', () => {
  const NAMES = [
    'http://admin.test/admin/home',
    '/tmp/admin.png',
    'C:\\admin\\x',
    '#admin',
    'admin-menu',
    'administer',
  ];

  test('is masked in a sentence, and left in addresses, paths and selectors', () => {
    const redactor = learnt('', 'admin');
    expect(redactor.text('You typed admin.')).toBe('You typed ••••.');
    for (const name of NAMES) expect(redactor.text(name)).toBe(name);
    const call = { input: { selector: 'text=admin' }, locators: { e1: { steps: [{ by: 'role', name: 'admin' }] } } };
    expect(redactor.stored(call)).toEqual(call);
  });

  test('is masked only as a credential if the session had shown the word', () => {
    const redactor = learnt('Typed "admin" into textbox "User"', 'admin');
    for (const text of [...NAMES, 'Signed in as admin']) expect(redactor.text(text)).toBe(text);
    expect(redactor.text('?user=admin&pwd=admin {"password":"admin"} http://admin:admin@a.test')).toBe(
      '?user=admin&pwd=•••• {"password":"••••"} http://admin:••••@a.test',
    );
  });

  test('leaves a verdict alone', () => {
    expect(learnt('', 'pass').data({ status: 'pass', actual: 'pass' })).toEqual({ status: 'pass', actual: '••••' });
  });
});

test('a phrase that was shown before the secret stays, and a new echo is masked', () => {
  const redactor = learnt('Demo account: secret_sauce', 'secret_sauce');
  expect(redactor.text('Demo account: secret_sauce. You sent secret_sauce')).toBe(
    'Demo account: secret_sauce. You sent ••••',
  );
});

test('a step that is stored names the secret that it lacks, and a second pass changes nothing', () => {
  const redactor = learnt('', 'secret');
  const stored = redactor.stored({ input: { expected: 'Your secret is safe' } });
  expect(stored).toEqual({ input: { expected: 'Your {{secret:PASSWORD}} is safe' } });
  expect(redactor.stored(stored)).toEqual(stored);
});

test.each([
  ['https://ada:p%40ss@a.test/x', 'https://ada:••••@a.test/x'],
  ['/x?access_token=abcdefgh&page=2', '/x?access_token=••••&page=2'],
  ['[Go](/x#id_token=abcdefgh).', '[Go](/x#id_token=••••).'],
  ['/x?apiKey=abcdefgh&user[password]=fog', '/x?apiKey=••••&user[password]=••••'],
  ['/x?code=4f9c1d27be84a60f3a', '/x?code=••••'],
  ['/x?X-Amz-Signature=4f9c1d27be', '/x?X-Amz-Signature=••••'],
  ['/x?t=eyJhbGci.eyJzdWIi.c2ln', '/x?t=••••'],
  ['/x?next=%2Fy%3Ftoken%3Dabcdefgh%26a%3D1', '/x?next=%2Fy%3Ftoken%3D••••%26a%3D1'],
  ['/x?code=US&key=name&token=USDC&pageToken=4f9c1d27be84a60f3a&id=4f9c1d27be84a60f3a&bypass=cache'],
  ['http://a.test:8080/@ada?to=ada@a.test'],
])('%s is stored without its credentials', (url, stored = url) => {
  expect(new Redactor().stored(url)).toBe(stored);
});

test("a page's tokens do not push a password out", () => {
  const redactor = learnt('', 'Tr0ub4dor&3');
  for (let count = 0; count < 300; count++) redactor.addAddress(`/x?token=abcdefgh${count}`, 'page');
  expect(redactor.text('Tr0ub4dor&3')).toBe('••••');
});

test('a card number has a network, a length and a check digit', () => {
  const numbers = ['4242 4242 4242 4242', '378282246310005', '4242424242424241', '356938035643809', '1700000000000004'];
  expect(numbers.map(isCardNumber)).toEqual([true, true, false, false, false]);
});
