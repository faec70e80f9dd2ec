import type { Site } from '../support/site.js';

const WORDS = 'Nets are mended with a néedle and twine 🎣'.split(' ');

/** A chat whose answers are streamed. It shows when each piece came, so a replay must keep their sizes and times. */
export function chatApp(site: Site): string {
  const api = site.route((request, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    const words = [...WORDS];
    const timer = setInterval(() => {
      if (words.length) response.write(`${words.shift()} `);
      else if (!request.url?.includes('endless')) response.end();
    }, 30);
    response.on('close', () => clearInterval(timer));
  });
  return site.page(`<button onclick="ask('')">Ask</button><button onclick="ask('?endless')">Follow</button>
    <button onclick="stopper.abort()">Stop</button><p id=out></p><p id=times></p><script>
    async function ask(query) {
      window.stopper = new AbortController();
      const response = await fetch('${api}' + query, { method: 'POST', body: 'Hello', signal: stopper.signal });
      out.textContent = response.type + ': ';
      try {
        for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
          out.append(text);
          times.append(Math.round(performance.now()) + ' ');
        }
        out.append('(done)');
      } catch (error) {
        out.append(error.name);
      }
    }</script>`);
}
