/** How a local relay shows whose it is: it signs a challenge with a key that only its OS user has. */
export const PROOF_PATH = '/proof';

/** ECDSA on P-256 with SHA-256. Both are raw bytes in base64. */
export interface RelayProof {
  publicKey: string;
  signature: string;
}

const PROOF_MS = 5000;

/** With the port in it, whoever holds a port cannot have the challenge answered by a real relay on another. */
export function statementOf(challenge: string, port: number): Uint8Array<ArrayBuffer> {
  return new TextEncoder().encode(`tabwright relay on port ${port}: ${challenge}`);
}

/** The public key that the listener at an HTTP origin proves to have, if any. Rejects if nothing answers. */
export async function provenKey(origin: string): Promise<string | undefined> {
  const challenge = crypto.randomUUID();
  const url = new URL(`${PROOF_PATH}?challenge=${challenge}`, origin);
  const response = await fetch(url, { credentials: 'omit', redirect: 'manual', signal: AbortSignal.timeout(PROOF_MS) });
  const bytesOf = (text: string): Uint8Array<ArrayBuffer> => Uint8Array.from(atob(text), (char) => char.charCodeAt(0));
  const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  try {
    const { publicKey, signature } = (await response.json()) as RelayProof;
    const key = await crypto.subtle.importKey('raw', bytesOf(publicKey), algorithm, false, ['verify']);
    const statement = statementOf(challenge, Number(url.port || 80));
    return (await crypto.subtle.verify(algorithm, key, bytesOf(signature), statement)) ? publicKey : undefined;
  } catch {
    // The answer is not a proof.
    return undefined;
  }
}
