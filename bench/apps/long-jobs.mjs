// Jobs that only a model does: they have editors, dropdowns, drags or steps that depend on what a page shows.
import { SEEDED_FILE } from '../../tests/apps/gitea.ts';

const CONFIG = '/repos/ada/shop/contents/config.js';

export const LONG_JOBS = [
  {
    name: 'gitea-edit-file',
    app: 'gitea',
    words: 'Set retries to 5 in config.js, changing nothing else, and commit that.',
    isDone: async ({ api }) => atob((await api(CONFIG)).content).trim() === SEEDED_FILE.replace('2', '5').trim(),
  },
  {
    name: 'gitea-label',
    app: 'gitea',
    words: 'Give the issue about the checkout the label "bug", and assign it to ada.',
    async isDone({ api }) {
      const { labels, assignee } = await api('/repos/ada/shop/issues/1');
      return labels.map(({ name }) => name).join() === 'bug' && assignee?.login === 'ada';
    },
  },
  {
    name: 'gitea-read-diff',
    app: 'gitea',
    words: 'Which line did the latest commit add? Answer with that line alone.',
    async prepare({ api }) {
      const content = btoa(SEEDED_FILE.replace('\n', '\nexport const cache = 64;\n'));
      await api(CONFIG, { content, sha: (await api(CONFIG)).sha, message: 'Tune the settings' }, 'PUT');
    },
    isDone: (_, answer) => answer.includes('cache = 64') && !answer.includes('retries'),
  },
  {
    name: 'jupyterlab-terminal',
    app: 'jupyterlab',
    words: 'In a terminal, run: cksum files/notes.txt. Answer with the first number that it prints.',
    prepare: ({ api }) => api('/contents/notes.txt', { type: 'file', format: 'text', content: 'tent\n' }, 'PUT'),
    isDone: (_, answer) => answer.includes('2581146548'),
  },
  {
    name: 'node-red-wire',
    app: 'node-red',
    words: 'Wire an inject node to a function node whose whole code is "return null;", and deploy.',
    async isDone({ api }) {
      const nodes = await api('/flows');
      const [inject, target] = ['inject', 'function'].map((type) => nodes.find((node) => node.type === type));
      return inject.wires[0].includes(target.id) && target.func.trim() === 'return null;';
    },
  },
  {
    name: 'django-group',
    app: 'django',
    words: 'Add a group "Auditors" whose only permissions are to view users and to view log entries.',
    async isDone({ ask }) {
      const names = await ask("sorted(p.codename for p in Group.objects.get(name='Auditors').permissions.all())");
      return names.join() === 'view_logentry,view_user';
    },
  },
  {
    name: 'django-deactivate',
    app: 'django',
    words: 'Make the user whose address is u77@example.org inactive, and put them in the group Support.',
    isDone: ({ ask }) =>
      ask("[u.email for u in User.objects.filter(is_active=False, groups__name='Support')] == ['u77@example.org']"),
  },
  {
    name: 'django-staff',
    app: 'django',
    words: 'Which users have staff status?',
    isDone: (_, answer) => ['ada', 'user017', 'user121'].every((name) => answer.includes(name)),
  },
  {
    name: 'tiddlywiki-add',
    app: 'tiddlywiki',
    words: 'Add a note "Packing" with the text "Tent and stove." and the tag "Trips".',
    async isDone({ note }) {
      const { text, tags } = await note('Packing');
      return text.trim() === 'Tent and stove.' && tags === 'Trips';
    },
  },
  {
    name: 'tiddlywiki-tagged',
    app: 'tiddlywiki',
    words: 'Which notes have the tag "Urgent"?',
    isDone: (_, answer) => answer.match(/\d+/g).sort().join() === '20,31,7',
  },
  {
    name: 'tiddlywiki-field',
    app: 'tiddlywiki',
    words: 'Give the note "Moorings" a field "owner" with the value "ada".',
    isDone: async ({ note }) => (await note('Moorings')).fields.owner === 'ada',
  },
  {
    name: 'tiddlywiki-delete',
    app: 'tiddlywiki',
    words: 'Delete the note that mentions a sextant.',
    async isDone({ titles }) {
      const logs = (await titles()).filter((title) => title.startsWith('Log '));
      return logs.length === 37 && !logs.includes('Log 23');
    },
  },
  {
    name: 'tiddlywiki-palette',
    app: 'tiddlywiki',
    words: 'Switch the colour palette to Nord.',
    isDone: async ({ note }) => (await note('%24%3A%2Fpalette')).text.endsWith('/Nord'),
  },
];
