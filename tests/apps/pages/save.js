/** Has the page's Save button send what `read` returns to the server. */
export function saveOnClick(read) {
  document.querySelector('#save').addEventListener('click', async () => {
    const response = await fetch('/save', { method: 'POST', body: read() });
    document.querySelector('output').textContent = await response.text();
  });
}

/** More lines than an editor draws at once, unless the address asks for fewer. */
export function prices() {
  const length = Number(new URLSearchParams(location.search).get('lines') ?? 400);
  return Array.from({ length }, (_, index) => `const price${index + 1} = ${index * 3};`).join('\n');
}
