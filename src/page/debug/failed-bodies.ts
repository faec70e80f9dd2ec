const { apply, getOwnPropertyDescriptor } = Reflect;
const getter = (name: string): (() => unknown) =>
  getOwnPropertyDescriptor(Response.prototype, name)?.get as () => unknown;
const statusOf = getter('status');
const bodyOf = getter('body');
const { clone } = Response.prototype;
const { getReader } = ReadableStream.prototype;
const { read, cancel } = ReadableStreamDefaultReader.prototype;

const BYTES_READ = 1_000_000;

/**
 * The browser leaves an unread `no-store` body on the wire, where the network log cannot reach it. Reading a copy
 * brings it in, and leaves the page's own response unread.
 */
export async function drainIfFailed(response: object): Promise<void> {
  try {
    if (Number(apply(statusOf, response, [])) < 400) return;
    const reader = apply(getReader, apply(bodyOf, apply(clone, response, []), []), []);
    for (let bytes = 0; bytes < BYTES_READ; ) {
      const { done, value } = await apply(read, reader, []);
      if (done) return;
      bytes += value.length;
    }
    await apply(cancel, reader, []);
  } catch {
    // It has no body, or the request was aborted. The page learns of either from its own response.
  }
}
