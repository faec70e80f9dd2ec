import ace from 'ace-builds';
import 'ace-builds/src-noconflict/mode-javascript.js';
import { prices, saveOnClick } from './save.js';

const app = document.querySelector('#app');
app.style.height = '400px';
const view = ace.edit(app, { value: prices(), mode: 'ace/mode/javascript', useWorker: false });

saveOnClick(() => view.getValue());
