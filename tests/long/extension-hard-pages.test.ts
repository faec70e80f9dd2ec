import { beforeEach } from 'vitest';
import { hardPageTests } from '../page/hard-pages.js';
import { useOwnChrome } from '../support/own-chrome.js';
import { liftBlock } from '../support/person.js';

const chrome = useOwnChrome();
// The extension bars a page with a password field until the person allows its site.
beforeEach(async ({ task }) => {
  if (task.name.includes('password')) await liftBlock(await chrome.person.popup());
});
hardPageTests(() => chrome.agent);
