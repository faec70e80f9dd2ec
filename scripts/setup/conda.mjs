import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { run } from './command.mjs';
import { isOnPath } from './programs.mjs';
import { unpackedFolder } from './unpack.mjs';

const PREFIX = unpackedFolder('conda');

/** Where conda-forge's programs are put. Tests look here after PATH. */
export const CONDA_BIN = join(PREFIX, 'bin');

/**
 * A program that Debian lacks, or has only in an old version.
 * @returns {import('./programs.mjs').Program}
 */
function fromConda(name, command, spec) {
  return {
    name,
    apt: [],
    isPresent: () => isOnPath(command) || existsSync(join(CONDA_BIN, command)),
    fallback() {
      if (!isOnPath('micromamba')) {
        throw new Error(`${name} is missing. Put \`${command}\` on PATH, or install micromamba so that it is fetched.`);
      }
      const verb = existsSync(join(PREFIX, 'conda-meta')) ? 'install' : 'create';
      run('micromamba', [verb, '--yes', '--prefix', PREFIX, '--override-channels', '-c', 'conda-forge', spec]);
    },
  };
}

export const gitea = fromConda('Gitea', 'gitea', 'gitea=1.25');
export const jupyterLab = fromConda('JupyterLab', 'jupyter-lab', 'jupyterlab=4.6');
export const mongoDb = fromConda('MongoDB', 'mongod', 'mongodb=8.0');
export const django = fromConda('Django', 'django-admin', 'django=5.2');
