import { Router } from 'express';
import { bearerOf, checkHost, checkKey, checkOrigin, checkPublic, isSameSecret } from '../access.js';
import { queryOf, type RelayParts } from './parts.js';

export function statusRoutes({ access, settings, browsers, traffic, cluster }: RelayParts): Router {
  const { mode, token, jwt } = settings;
  return Router()
    .get(['/status', '/debug'], (request, response, next) => {
      const denial = checkHost(access, request) ?? checkOrigin(request);
      if (denial) response.status(denial.status).json({ error: denial.message });
      else next();
    })
    .get('/status', async (request, response) => {
      const denial = checkPublic(access, request);
      if (denial) return void response.status(denial.status).json({ error: denial.message });
      // The ids in JWTs are a platform's real accounts, and often e-mail addresses.
      const isListed = mode === 'multi' && !(jwt && checkKey(access, request));
      const census = await cluster?.presence.census(isListed ? 'all' : 'one');
      const { users } = census ?? browsers;
      const connected = users.length > 0;
      response.json({ connected, ...(isListed && { users }), ...(census?.isPartial && { partial: true }) });
    })
    .get('/debug', (request, response) => {
      if (![queryOf(request.url).token, bearerOf(request)].some((given) => isSameSecret(given, token)))
        return void response.status(401).json({ error: 'Unauthorized' });
      const { users } = browsers;
      const who = mode === 'multi' ? { connected: users.length, users } : { connected: users.length > 0 };
      response.json({ mode, log: traffic.log, pending: traffic.pending, ...who });
    });
}
