/** The entry of the script that an audit adds to the isolated world. */
import axe from 'axe-core';

Object.assign(globalThis, { axe });
