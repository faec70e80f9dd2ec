/** TodoMVC's Backbone app, from its npm package. It is given a REST back end, and its scripts are made modules. */
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import type { Act } from '../capsule/round-trip.js';
import { putFile, testFolder } from '../support/folders.js';
import type { Site } from '../support/site.js';

const SOURCES = fileURLToPath(new URL('node_modules/todomvc/examples/backbone', import.meta.url));
const SCRIPTS = ['models/todo', 'collections/todos', 'views/todo-view', 'views/app-view', 'routers/router', 'app'];
const STYLES = 'bower_components/todomvc-common/base.css';

/** Replaces the first `from` in the one file that has it. */
export type Edit = [from: string, to: string];

/** Writes the app into a new folder, as a project for a bundler. */
export function todoProject(edit?: Edit): string {
  const folder = testFolder();
  const read = (path: string) => readFileSync(join(SOURCES, path), 'utf8');
  const html = read('index.html')
    .replace(/<script src="(js\/|[^"]*(base|localStorage)\.js).*/g, '')
    .replaceAll('<script src="bower', '<script src="/bower')
    .replace(STYLES, '/base.css')
    .replace('</body>', '<script type="module" src="/main.js"></script></body>');
  const files = {
    'index.html': html,
    'base.css': read(STYLES),
    'main.js': SCRIPTS.map((name) => `import './js/${name}.js';`).join('\n'),
  };
  for (const name of SCRIPTS)
    files[`js/${name}.js`] = read(`js/${name}.js`)
      .replace('var app = app || {};', 'var app = window.app = window.app || {};')
      .replace(/var (\w+_KEY)/g, 'window.$1')
      .replace(/localStorage: new .*/, "url: '/api/todos',");
  if (edit) {
    const [edited, ...others] = Object.keys(files).filter((path) => files[path].includes(edit[0]));
    if (!edited || others.length) throw new Error(`${edit[0]} must be in one file`);
    files[edited] = files[edited].replace(edit[0], () => edit[1]);
  }
  for (const [path, text] of Object.entries(files)) putFile(folder, path, text);
  cpSync(join(SOURCES, 'bower_components'), join(folder, 'public/bower_components'), { recursive: true });
  cpSync(join(SOURCES, 'bower_components/todomvc-common/bg.png'), join(folder, 'bg.png'));
  return folder;
}

export function serveTodos(api: Site): void {
  const todos = [
    { id: 2, title: 'Buy <b>twine', completed: false, order: 2 },
    { id: 1, title: 'Mend the nets', completed: false, order: 1 },
  ];
  for (const path of ['', '/1', '/2', '/3']) {
    api.route(async (request, response) => {
      const sent = /^P/.test(request.method ?? '') ? await json(request) : {};
      const answer = request.method === 'GET' ? todos : { id: Number(path.slice(1)) || 3, ...sent };
      response.setHeader('content-type', 'application/json').end(JSON.stringify(answer));
    }, `/api/todos${path}`);
  }
}

const click = (selector: string, count = 1): Act => ({ action: 'browser_click', selector, count });
const ENTER: Act = { action: 'browser_press_key', key: 'Enter' };

export const todoFlow = (url: string): Act[] => [
  { action: 'browser_navigate', url },
  { action: 'browser_type', selector: '#new-todo', value: ' Tar the hull ' },
  ENTER,
  click('#todo-list li:nth-child(1) .toggle'),
  click('role=link[name="Active"]'),
  click('role=link[name="All"]'),
  click('#todo-list li:nth-child(2) label', 2),
  { action: 'browser_type', selector: '.editing .edit', value: 'Buy rope ' },
  ENTER,
  click('#clear-completed'),
  click('#todo-list li:nth-child(1) .toggle'),
  click('#toggle-all'),
];

/** Each with the step of the flow at which it first shows. */
export const FAULTS: [step: number, ...Edit][] = [
  [0, "comparator: 'order'", "comparator: 'title'"],
  [0, '<label><%- title %>', '<label><%= title %>'],
  [0, 'href="http://todomvc.com"', 'href="http://todomvc.org"'],
  [0, 'this.allCheckbox.checked = !remaining', 'this.allCheckbox.checked = remaining'],
  [0, "url('bg.png')", "url('/gone.png')"],
  [2, 'title: this.$input.val().trim()', 'title: this.$input.val()'],
  [2, "get('order') + 1", "get('order') + 2"],
  [2, "this.$input.val('');", ''],
  [2, "this.listenTo(app.todos, 'add', this.addOne);", ''],
  [3, 'this.save({', 'this.set({'],
  [3, 'text-decoration: line-through', 'text-decoration: none'],
  [3, 'Clear completed (<%= completed %>)', 'Clear completed (<%= remaining %>)'],
  [4, "app.TodoFilter === 'active'", "app.TodoFilter === 'Active'"],
  [4, ".removeClass('selected')", ''],
  [6, "'dblclick label'", "'dblclick span'"],
  [8, 'save({ title: trimmedValue })', 'save({ title: value })'],
  [9, "_.invoke(app.todos.completed(), 'destroy')", "_.invoke(app.todos.remaining(), 'destroy')"],
  [9, "'destroy');", "'destroy'); app.log('cleared');"],
  [10, 'remaining === 1', 'remaining === 0'],
  [11, 'var completed = this.allCheckbox.checked', 'var completed = !this.allCheckbox.checked'],
];

export const REFACTORS: Edit[] = [
  ['<div class="view">', '<div class="view row" data-testid="todo">'],
  ['<h1>todos</h1>', '<div><h1>todos</h1></div>'],
  ['<p>Double-click to edit a todo</p>', '<p><span>Double-click to edit a todo</span></p>'],
  ["tagName:  'li',", "tagName: 'li', attributes: { 'data-kind': 'todo' },"],
  ['return this.where({completed: true});', "return this.filter((todo) => todo.get('completed'));"],
  ['title: this.$input.val().trim(),', 'completed: false, title: this.$input.val().trim(),'],
  ['new app.AppView();', 'Math.random(); app.view = new app.AppView();'],
  ["this.$list.html('');", 'this.$list.empty();'],
  ['color: #a9a9a9;\n\ttext-decoration', 'color: darkgray;\n\ttext-decoration'],
  ["import './js/app.js';", "import('./js/app.js');"],
];
