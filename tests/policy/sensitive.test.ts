import { expect, test } from 'vitest';
import { isSensitive } from '../../src/policy/sensitive.js';

test.each([
  ['/checkouts/cn/abc', true],
  ['/account/Login.aspx', true],
  ['/users/sign_in', true],
  ['/login;jsessionid=1', true],
  ['/wp-login.php', true],
  ['/%6Cogin', true],
  ['/app#/reset-password?token=1', true],
  ['/docs/how-to-checkout-a-branch', false],
  ['/blog/password-managers-compared', false],
  ['/repo/blob/main/login.ts', false],
  ['/search?q=/login', false],
  ['/guide#checkout', false],
])('%s is sensitive: %s', (path, expected) => {
  expect(isSensitive(new URL(path, 'https://example.com'))).toBe(expected);
});
