/** More than a list shows at once. One name is the start of another. */
export const PORTS = ['Bergen', 'Riga Bay', 'Riga', ...Array.from({ length: 60 }, (_, n) => `Dock ${n + 1}`), 'Vigo'];

/** Tells the server what the app itself now holds for a dropdown. */
export function report(label, choice) {
  fetch('/save', { method: 'POST', body: `${label}: ${[choice].flat().sort().join(', ')}` });
}
