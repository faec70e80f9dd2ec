import { editor } from 'monaco-editor/editor/editor.api.js';
import 'monaco-editor/features/register.all.js';
import 'monaco-editor/languages/definitions/javascript/register.js';
import { prices, saveOnClick } from './save.js';

// A worker that never answers: it would only add suggestions.
globalThis.MonacoEnvironment = { getWorker: () => new Worker(URL.createObjectURL(new Blob())) };

const app = document.querySelector('#app');
app.style.height = '400px';
// Releases before 0.53 take input in a text area, and later ones in an element with an `EditContext`.
const editContext = !location.search.includes('textarea');
const view = editor.create(app, { value: prices(), language: 'javascript', editContext });

saveOnClick(() => view.getValue());
