/** Asks the system which OS user holds the other end of a TCP connection within this machine. */
import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { type Socket, SocketAddress } from 'node:net';
import { endianness, userInfo } from 'node:os';
import { win32 } from 'node:path';
import { promisify } from 'node:util';

/** `own` is this process's user, or root, from whom nothing can be kept. */
export type PeerUser = 'own' | 'other' | 'unknown';

type Connection = Pick<Socket, 'localAddress' | 'localPort' | 'remoteAddress' | 'remotePort'>;

/** What the lookup needs of the system. */
export interface System {
  platform: NodeJS.Platform;
  uid: number | undefined;
  read(path: string): Promise<string>;
  /** Resolves to what the program printed. */
  run(program: string, args: string[]): Promise<string>;
}

/** The two ends of the peer's socket, each as `endpoint` writes it. */
interface Ends {
  theirs: string;
  ours: string;
}

const COMMAND_LIMITS = { timeout: 10_000, maxBuffer: 64 * 2 ** 20, windowsHide: true };
/** The kernel hands its table over a page at a time, and skips a row if others close in between. */
const TABLE_READS = 3;

const thisSystem: System = {
  platform: process.platform,
  uid: process.geteuid?.(),
  read: (path) => readFile(path, 'latin1'),
  run: async (program, args) => (await promisify(execFile)(program, args, COMMAND_LIMITS)).stdout,
};

export async function peerUser(connection: Connection, system = thisSystem): Promise<PeerUser> {
  const { localAddress, localPort, remoteAddress, remotePort } = connection;
  if (!localAddress || !remoteAddress) return 'unknown';
  if (remoteAddress !== localAddress && !/^(::1$|(::ffff:)?127\.)/.test(remoteAddress)) return 'other';
  const ends = { theirs: endpoint(remoteAddress, remotePort), ours: endpoint(localAddress, localPort) };
  try {
    if (system.platform === 'linux') return await byProcTable(ends, Number(remotePort), system);
    if (system.platform === 'win32') return await byNetstat(ends, system);
    return await byLsof(ends, Number(remotePort), system);
  } catch {
    // The table or the program is missing, or closed to us.
    return 'unknown';
  }
}

/** One spelling for an address, whether an IPv4 or an IPv6 socket holds it. */
function endpoint(address: string, port: number | undefined): string {
  const plain = address.replace(/^::ffff:(?=\d+\.)/, '');
  return plain.includes(':') ? `[${plain}]:${port}` : `${plain}:${port}`;
}

function userOf(uid: number, system: System): PeerUser {
  return uid === system.uid || uid === 0 ? 'own' : 'other';
}

/** The table has addresses as 32-bit words in the machine's byte order. */
function procEndpoint(field: string): string {
  const [hex = '', port = ''] = field.split(':');
  const bytes = Buffer.from(hex, 'hex');
  if (endianness() === 'LE') bytes.swap32();
  if (bytes.length === 4) return endpoint(bytes.join('.'), Number.parseInt(port, 16));
  const groups = bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:');
  return endpoint(new SocketAddress({ address: groups, family: 'ipv6' }).address, Number.parseInt(port, 16));
}

async function byProcTable({ theirs, ours }: Ends, port: number, system: System): Promise<PeerUser> {
  const portField = `:${port.toString(16).toUpperCase().padStart(4, '0')} `;
  for (let read = 0; read < TABLE_READS; read++) {
    for (const table of ['/proc/net/tcp', '/proc/net/tcp6']) {
      // A machine without IPv6 has no second table.
      const rows = (await system.read(table).catch(() => '')).split('\n');
      for (const row of rows.filter((each) => each.includes(portField))) {
        const [, local = '', remote = '', , , , , uid, , inode] = row.trim().split(/\s+/);
        // A socket that its process has closed has no inode, and is listed as root's whoever made it.
        if (inode !== '0' && procEndpoint(local) === theirs && procEndpoint(remote) === ours)
          return userOf(Number(uid), system);
      }
    }
  }
  return 'unknown';
}

/** Unless root runs it, `lsof` lists only our own processes. If it shows our end alone, the other end is not ours. */
async function byLsof({ theirs, ours }: Ends, port: number, system: System): Promise<PeerUser> {
  const program = system.platform === 'darwin' ? '/usr/sbin/lsof' : 'lsof';
  const fields = (await system.run(program, ['-nPw', `-iTCP:${port}`, '-Fun'])).split('\n');
  let uid = Number.NaN;
  for (const field of fields) {
    if (field.startsWith('u')) uid = Number(field.slice(1));
    if (field === `n${theirs}->${ours}`) return userOf(uid, system);
  }
  return fields.includes(`n${ours}->${theirs}`) ? 'other' : 'unknown';
}

/** Only numbers are read from these programs, since their words are in the system's language. */
async function byNetstat({ theirs, ours }: Ends, system: System): Promise<PeerUser> {
  const { SystemRoot = 'C:\\Windows', USERDOMAIN } = process.env;
  // By its full path, since Windows would look in the working directory first.
  const run = (name: string, args: string[]): Promise<string> =>
    system.run(win32.join(SystemRoot, 'System32', name), args);
  const rows = (await run('netstat.exe', ['-ano'])).split('\n').map((row) => row.trim().split(/\s+/));
  const pid = Number(
    rows.find(([kind, local, remote]) => kind === 'TCP' && local === theirs && remote === ours)?.at(-1),
  );
  if (!pid) return 'unknown';
  const account = [USERDOMAIN, userInfo().username].filter(Boolean).join('\\');
  const filters = ['/FI', `PID eq ${pid}`, '/FI', `USERNAME eq ${account}`];
  const listed = await run('tasklist.exe', [...filters, '/FO', 'CSV', '/NH']);
  return listed.includes(`","${pid}","`) ? 'own' : 'other';
}
