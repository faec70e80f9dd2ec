import { type Agent, captured, refOf, refsOf } from '../support/mcp.js';

interface ExportCase {
  name: string;
  recordedOn: string;
  record(agent: Agent, view: string): Promise<unknown>;
  passesOn: string[];
  failsOn: string[];
}

const timeout = 2000;
const check = (agent: Agent, type: string, selector: string, expected?: string) =>
  agent.call('test_assert', { type, selector, expected, timeout });
const says = (words: string) => `onclick="out.textContent = '${words}'"`;
const OUT = '<p id="out"></p>';

const orders = (mine: string, other: string) =>
  `<p>Order 17: <b id="status">${mine}</b></p><p>Order 18: <b>${other}</b></p>`;
const tickets = (...rows: [string, string][]) =>
  `<ul>${rows.map(([title, state]) => `<li><span>${title}</span> <button>${state}</button></li>`).join('')}</ul>`;
const labels = (...names: string[]) =>
  `<div><a href="#">bug</a></div><div>${names.map((name) => `<a href="#">${name}</a> `).join('')}</div>`;
const receipt = (order: string) => `<a href="#" ${says('Opened')}>Order ${order} placed</a>${OUT}`;
const tab = (name: string, count: number) =>
  `<a role="tab" href="#" ${says('Opened')}>${name} <span>${count}</span></a>${OUT}`;
const pay = (answer: string) => `<button ${says(answer)}>Pay</button>${OUT}`;
const terms = (box: string) => `<label><input type="checkbox" ${box}> Agree</label>
  <button onclick="out.textContent = document.querySelector('input').checked">Send</button>${OUT}`;
const signIn = (
  after: string,
) => `<form onsubmit="${after}; return false"><input id="user"><input id="pass" type="password">
  <button>Go</button></form>`;
const lateError = (error: string) =>
  `<button onclick="setTimeout(() => fetch('/').then(() => { out.textContent = '${error}'; }), 300)">Find</button>${OUT}`;
const banner = (action: string) => `<div><button onclick="${action}">Dismiss</button></div>`;
const DRAWN_BOX = `<label><input type="checkbox" style="position: absolute; opacity: 0">
  <span style="position: absolute; width: 24px; height: 24px; border: solid"></span><span style="margin: 30px">Agree</span></label>`;
const STARRED = `<style>label::after { content: "*" }</style><label for="a">Username</label><input id="a"
  onkeydown="if (event.key === 'Escape') out.textContent = 'Left ' + value; if (event.metaKey && event.key === 'k') out.append('!')">${OUT}`;
const desk = (lowerHalf: string) => `<canvas width="200" height="50" onwheel="out.append('wheel '); return false"
  onpointerover="out.textContent ||= 'over '" onpointerup="out.append(event.offsetX + ',' + event.offsetY + ' ')"></canvas>
  <ul id="list" ondragover="return false" ondrop="event.target[event.offsetY > 9 ? '${lowerHalf}' : 'before'](a)"
  ><li id="a" draggable="true">A</li><li id="b">B</li><li>C</li></ul>
  <div style="position:relative;width:fit-content" onclick="out.append(list.textContent)"><button>Save</button><i
  style="position:absolute;inset:0"></i></div>${OUT}`;
const FADING = `<button onclick="host.shadowRoot.firstChild.animate({ opacity: 0 }, 700).onfinish = () => { window.isShut = true; }">Shut</button>
  <div id="host"><template shadowrootmode="open"><p>Menu</p></template></div>
  <button onclick="out.textContent = window.isShut ? 'Opened' : 'Too soon'">Open</button>${OUT}`;

/** Flows whose exports must pass on some versions of a page, and fail on others. */
export const EXPORT_CASES: ExportCase[] = [
  {
    name: 'points, a path, a drop beside an item and a click under a layer are repeated',
    recordedOn: desk('after'),
    async record(agent, view) {
      await agent.call('browser_hover', { x: 20, y: 20 });
      await agent.call('browser_scroll', { x: 20, y: 20, pixels: 40 });
      await agent.call('browser_drag', {
        sourceSelector: 'canvas',
        path: [
          [10, 10],
          [90, 30],
        ],
      });
      await agent.call('browser_drag', { sourceSelector: '#a', targetSelector: '#b', position: 'after' });
      await agent.call('browser_click', { selector: refOf(view, 'button', 'Save') });
      await check(agent, 'textEquals', '#out', 'over wheel 90,30 BAC');
    },
    passesOn: [desk('after')],
    failsOn: [desk('before')],
  },
  {
    name: 'a tab is clicked whatever its badge counts',
    recordedOn: tab('History', 3),
    async record(agent) {
      await agent.call('browser_click', { selector: 'History' });
      await check(agent, 'textEquals', '#out', 'Opened');
    },
    passesOn: [tab('History', 4)],
    failsOn: [tab('Workers', 3)],
  },
  {
    name: "a check keeps the caller's selector, and so does not pass on another order",
    recordedOn: orders('Paid', 'Open'),
    record: (agent) => check(agent, 'textEquals', '#status', 'Paid'),
    passesOn: [orders('Paid', 'Paid')],
    failsOn: [orders('Declined', 'Paid')],
  },
  {
    name: 'a check by ref is found by its row, and not by the text that it checks',
    recordedOn: tickets(['Login', 'Closed'], ['Search', 'Open']),
    record: (agent, view) => check(agent, 'textEquals', refOf(view, 'button', 'Closed'), 'Closed'),
    passesOn: [tickets(['Search', 'Closed'], ['Login', 'Closed'])],
    failsOn: [tickets(['Search', 'Closed'], ['Login', 'Open'])],
  },
  {
    name: 'an element with a twin keeps its name beside its position',
    recordedOn: labels('bug', 'ui'),
    record: (agent, view) => check(agent, 'isVisible', String(refsOf(view, 'link', 'bug')[1])),
    passesOn: [labels('bug', 'ui')],
    failsOn: [labels('docs', 'ui')],
  },
  {
    name: 'a number that differs from run to run is no part of a locator',
    recordedOn: receipt('1798594905768'),
    async record(agent, view) {
      await agent.call('browser_click', { selector: captured(view, /ref=(e\d+)/), timeout });
      await check(agent, 'textEquals', '#out', 'Opened');
    },
    passesOn: [receipt('1798594911111')],
    failsOn: [],
  },
  {
    name: 'a wait that failed is kept, with its timeout',
    recordedOn: pay('Declined'),
    async record(agent) {
      await agent.call('browser_click', { selector: 'Pay' });
      await agent.fail('browser_wait', { text: 'Confirmed', timeout });
    },
    passesOn: [pay('Confirmed')],
    failsOn: [pay('Declined')],
  },
  {
    name: 'a sign-in that failed is kept',
    recordedOn: signIn(''),
    record: async (agent, view) =>
      agent.call('test_auth_flow', {
        url: captured(view, /Navigated to: (\S+)/),
        ...{
          usernameSelector: '#user',
          usernameValue: 'ada',
          passwordSelector: '#pass',
          passwordValue: '{{secret:PASS}}',
        },
        ...{ submitSelector: 'Go', timeout },
      }),
    passesOn: [signIn('this.remove()')],
    failsOn: [signIn('')],
  },
  {
    name: 'a checkbox is exported as its state',
    recordedOn: terms(''),
    async record(agent, view) {
      await agent.call('browser_click', { selector: refOf(view, 'checkbox', 'Agree') });
      await agent.call('browser_click', { selector: 'Send' });
      await check(agent, 'textEquals', '#out', 'true');
    },
    passesOn: [terms(''), terms('checked')],
    failsOn: [],
  },
  {
    name: 'a checkbox under its drawn box is still checked',
    recordedOn: DRAWN_BOX,
    async record(agent, view) {
      await agent.call('browser_click', { selector: refOf(view, 'checkbox', 'Agree') });
      await check(agent, 'isChecked', 'input');
    },
    passesOn: [DRAWN_BOX],
    failsOn: [],
  },
  {
    name: 'words that must not be there are words, and are looked for once the page has answered',
    recordedOn: lateError('3 results'),
    async record(agent) {
      await agent.call('browser_click', { selector: 'Find' });
      await check(agent, 'notExists', 'not found');
    },
    passesOn: [lateError('3 results')],
    failsOn: [lateError('Page not found'), `${lateError('')}<iframe srcdoc="not found"></iframe>`],
  },
  {
    name: 'a ref that has gone is checked by what it was',
    recordedOn: banner('this.remove()'),
    async record(agent, view) {
      await agent.call('browser_press_key', { key: 'Tab' });
      await agent.call('browser_press_key', { key: 'return' });
      await check(agent, 'notExists', refOf(view, 'button', 'Dismiss'));
    },
    passesOn: [banner('this.remove()')],
    failsOn: [banner('')],
  },
  {
    name: "a label's asterisk, `label=` and our names for keys mean the same",
    recordedOn: STARRED,
    async record(agent, view) {
      await agent.call('browser_type', { selector: captured(view, /ref=(e\d+)/), value: 'ada' });
      await agent.call('browser_press_key', { key: 'esc', selector: 'label=Username' });
      await agent.call('browser_press_key', { key: 'cmd+k' });
      await check(agent, 'countEquals', 'label=Username', '1');
      await check(agent, 'textEquals', '#out', 'Left ada!');
    },
    passesOn: [STARRED],
    failsOn: [],
  },
  {
    name: 'a step waits for the animation that the last one started, in a shadow root too',
    recordedOn: FADING,
    async record(agent) {
      await agent.call('browser_click', { selector: 'Shut' });
      await agent.call('browser_click', { selector: 'Open' });
      await check(agent, 'textEquals', '#out', 'Opened');
    },
    passesOn: [FADING],
    failsOn: [],
  },
];
