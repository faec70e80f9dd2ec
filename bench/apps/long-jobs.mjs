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
];
