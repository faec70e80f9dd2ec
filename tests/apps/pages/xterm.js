import { Terminal } from '@xterm/xterm';
import '@xterm/xterm/css/xterm.css';
import { saveOnClick } from './save.js';

const terminal = new Terminal({ rows: 10 });
terminal.open(document.querySelector('#app'));
terminal.write('$ ');

const commands = [];
let line = '';
terminal.onData((data) => {
  for (const char of data) {
    if (char === '\r') {
      commands.push(line);
      terminal.write(`\r\nran ${commands.length}\r\n$ `);
      line = '';
    } else {
      line += char;
      terminal.write(char);
    }
  }
});

saveOnClick(() => JSON.stringify(commands));
