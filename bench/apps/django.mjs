// Django's own admin for users and groups, on a new project.
import { runIn, whenServing } from '../../tests/apps/server-process.ts';
import { freePort } from '../scope.mjs';

/** 130 users, so that the list has two pages. */
const seed = (password) => `
User.objects.create_superuser('ada', 'ada@example.org', ${JSON.stringify(password)})
Group.objects.create(name='Support')
for n in range(130):
    User.objects.create(username=f'user{n:03}', email=f'u{n * 37 % 131}@example.org', is_staff=n in (17, 121))`;

export async function serveDjango(folder, password) {
  const host = `127.0.0.1:${await freePort()}`;
  const env = { PYTHONPATH: folder, DJANGO_SETTINGS_MODULE: 'office.settings' };
  const django = (...args) => runIn(folder, 'django-admin', args, env);
  const python = async (code) => (await django('shell', '--verbosity=0', '--command', code)).stdout;
  await runIn(folder, 'django-admin', ['startproject', 'office', '.']);
  await django('migrate');
  await python(seed(password));
  const stop = await whenServing(django('runserver', '--noreload', host), `http://${host}/admin/`);
  return {
    url: `http://${host}/admin/`,
    /** The value of a Python expression. */
    ask: async (expression) => JSON.parse(await python(`import json; print(json.dumps(${expression}))`)),
    // No job depends on what another changes, and a new database would end the sign-in.
    reset() {},
    stop,
  };
}
