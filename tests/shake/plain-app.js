// A shop's screens in plain JavaScript. The query names the screen, and `mended` takes its bug out.
const query = new URLSearchParams(location.search);
const mended = query.has('mended');
const app = document.querySelector('#app');
app.innerHTML =
  '<h1>Shop</h1><input aria-label="Text"><button id="go">Go</button><button id="other">Other</button><p></p>';
const [input, go, other, out] = ['input', '#go', '#other', 'p'].map((each) => app.querySelector(each));
const show = (text) => {
  out.textContent = text;
};
const read = async (name, options) => {
  const response = await fetch(`/api/items?q=${name}`, options);
  if (!response.ok) throw new Error('Could not load');
  return (await response.json()).items.join(', ');
};
const post = (headers) =>
  fetch('/api/orders', { method: 'POST', headers, body: JSON.stringify({ text: input.value }) });
const order = async (headers) => {
  if (!(await post(headers)).ok) throw new Error('Could not order');
  return 'Ordered';
};
const tell = (work) => work.then(show, (error) => error.name === 'AbortError' || show(error.message));
const locked = (work) => async () => {
  go.disabled = true;
  await work();
  go.disabled = false;
};
app.addEventListener('click', () => fetch('/api/e', { method: 'POST', body: '{"n":1}' }).catch(() => undefined));

/** Changes the page by a timer for three seconds. */
const tickBriefly = () => {
  for (let tick = 1; tick <= 10; tick++) setTimeout(show, tick * 300, tick);
};

const screens = {
  race() {
    let last;
    const pick = (name) => () => {
      if (mended) last?.abort();
      last = new AbortController();
      tell(read(name, { signal: last.signal }));
    };
    go.onclick = pick('apples');
    other.onclick = pick('pears');
  },
  'swallowed-failure'() {
    const ordered = () => show('Ordered');
    go.onclick = locked(() => (mended ? tell(order()) : post().then(ordered, ordered)));
  },
  'swallowed-failure/optimistic'() {
    go.onclick = () => {
      show('Renamed');
      const saved = fetch('/api/name', { method: 'PUT', body: input.value });
      const warn = async () => {
        if (!mended) return;
        // A message that comes late and goes again.
        setTimeout(show, 1000, 'Not renamed');
        setTimeout(show, 4000, 'Renamed');
      };
      saved.then(({ ok }) => ok || warn(), warn);
    };
  },
  crash() {
    go.onclick = async () => {
      if (mended) return tell(read('apples'));
      show((await (await fetch('/api/items?q=apples')).json()).items.join(', '));
    };
  },
  stuck() {
    go.onclick = () => {
      show('Loading…');
      if (mended) tell(read('apples'));
      else read('apples').then(show, console.warn);
    };
  },
  'stuck/spinner'() {
    go.onclick = async () => {
      out.innerHTML = '<span class="spinner" style="display:block;width:20px;height:20px;background:teal"></span>';
      const attempt = () => read('apples').then(show, () => mended && setTimeout(attempt, 5000));
      attempt();
    };
  },
  'stuck/stamped'() {
    go.onclick = async () => {
      show('Loading…');
      await read(`apples&${Date.now()}`);
      show(await read(`pears&${Date.now()}`));
    };
  },
  'sound/read-by-post'() {
    const body = new URLSearchParams({ call: 'itemlist' });
    go.onclick = () =>
      tell(fetch('/api/name', { method: 'POST', body }).then(({ ok }) => (ok ? 'Listed' : 'Not listed')));
  },
  /** It saves its own layout unasked, while a timer changes the page. */
  'sound/layout'() {
    go.onclick = () => {
      setTimeout(() => fetch('/api/name', { method: 'PUT', body: 'wide' }).catch(console.warn), 600);
      tickBriefly();
    };
  },
  'sound/rollback'() {
    go.onclick = locked(async () => {
      show('Ordered');
      await order().catch((error) => {
        show('');
        go.disabled = false;
        throw error;
      });
    });
  },
  'sound/behind-dialog'() {
    out.ariaHidden = 'true';
    go.onclick = async () => {
      const items = await read('apples').catch((error) => {
        show('Could not load');
        throw error;
      });
      other.textContent = items;
    };
  },
  'sound/label'() {
    other.textContent = 'Select files…';
    other.className = 'uploader';
    go.onclick = () => read('apples').then(() => other.remove(), console.warn);
  },
  /** Nothing depends on the request, and a timer changes the page. */
  'sound/extra'() {
    go.onclick = () => {
      read('apples');
      tickBriefly();
    };
  },
  'double-submit'() {
    go.onclick = mended ? locked(() => tell(order())) : () => tell(order());
  },
  'double-submit/key'() {
    const key = crypto.randomUUID();
    go.onclick = () => tell(order(mended ? { 'idempotency-key': key } : {}));
  },
};
screens[query.get('screen')]();
