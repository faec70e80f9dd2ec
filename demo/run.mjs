// Drives the demo app through `tabwright mcp`. Every ref comes from an earlier reply; no snapshot is needed.
import { connectAgent } from './agent.mjs';
import { startDemoApp } from './app.mjs';

async function signIn({ call, ref }, url) {
  await call('browser_navigate', { url: `${url}/login` }, 'Sign in');
  await call('browser_type', { selector: ref('textbox', 'Email'), value: 'user@test.com' });
  await call('browser_type', { selector: ref('textbox', 'Password'), value: 'a-wrong-guess' });
  await call('browser_click', { selector: ref('button', 'Sign in') }, 'Wrong email or password');
  await call('browser_type', { selector: ref('textbox', 'Password'), value: '{{secret:PASSWORD}}' });
  await call('browser_click', { selector: ref('button', 'Sign in') }, '1 of 3 done');
}

async function workOnTasks({ call, ref }) {
  await call('browser_type', { selector: ref('textbox', 'New task'), value: 'Ship it', submit: true }, '1 of 4 done');
  await call('browser_click', { selector: ref('checkbox', 'Ship it') }, '2 of 4 done');
  await call('browser_click', { selector: ref('button', 'Delete Book the team lunch') }, 'confirm');
  await call('browser_dialog', { accept: true }, '2 of 3 done');
  await call('browser_select_option', { selector: ref('combobox', 'Filter'), value: 'Done' }, 'Gone');
  await call('browser_screenshot', {}, 'Saved');
}

/** The app has a real bug: Add stays enabled while its request is under way. */
async function findBug({ call, ref }) {
  await call('capsule_start', {});
  await call('browser_snapshot', {}, 'New task');
  await call('browser_type', { selector: ref('textbox', 'New task'), value: 'Pay the invoice' });
  await call('browser_click', { selector: ref('button', 'Add') }, 'Pay the invoice');
  await call('capsule_finish', { name: 'demo' }, 'Saved');
  await call('capsule_shake', { name: 'demo' }, 'double-submit');
}

const app = await startDemoApp({ port: 0 });
let agent;
try {
  agent = await connectAgent({ BROWSER_SECRET_PASSWORD: 'password123' });
  await signIn(agent, app.url);
  await workOnTasks(agent);
  await findBug(agent);
  console.log('\nThe demo passed. To try the app with your own agent, run `node demo/app.mjs`.');
} catch (error) {
  console.error(`\nThe demo failed: ${error.message}\nTo check your set-up, run \`node dist/bin.js doctor\`.`);
  process.exitCode = 1;
} finally {
  await agent?.close();
  await app.close();
}
