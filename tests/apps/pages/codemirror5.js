import CodeMirror from 'codemirror5';
import 'codemirror5/addon/edit/closebrackets.js';
import 'codemirror5/lib/codemirror.css';
import 'codemirror5/mode/javascript/javascript.js';
import { prices, saveOnClick } from './save.js';

const view = CodeMirror(document.querySelector('#app'), {
  value: prices(),
  lineNumbers: true,
  autoCloseBrackets: true,
});

saveOnClick(() => view.getValue());
