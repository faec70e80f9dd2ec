const query = new URLSearchParams(location.search);
export const mended = query.has('mended');
export const screen = query.get('screen');

export async function call(path, body) {
  const response = await fetch(`/api/${path}`, body && { method: 'POST', body: JSON.stringify(body) });
  if (!response.ok) throw new Error('The server refused');
  return response.json();
}

/** Takes an error's body for data. */
export const callUnchecked = (path) => fetch(`/api/${path}`).then((response) => response.json());
