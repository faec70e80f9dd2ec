/** One agent's spaces, in every connected profile. It owns which profile each space is in, and never tries another. */
import type { Reply } from '../actions/action.js';
import { abortable } from '../async/waiting.js';
import { hasCode, TabwrightError } from '../errors.js';
import type { SpaceCalls, SpaceEvent, SpacePage, SpaceStatus } from '../protocol/spaces.js';
import { LocalRelay } from '../relay/local.js';
import { pageOperations } from './page/index.js';
import { type Engine, type Identity, type PageAddress, Profile } from './profile.js';
import { notRunning, refusal } from './refusal.js';
import { parseRequest, type Request, type RequestName } from './requests.js';
import { waitForControl, waitForPopup } from './waiting.js';

export type Answers = { [Name in Exclude<keyof SpaceCalls, 'use-page'>]: SpaceCalls[Name][1] } & {
  profiles: { profiles: { profileId: string }[] };
  pages: { pages: SpacePage[] };
  'wait-for-control': SpaceStatus;
  'wait-for-popup': SpaceEvent;
  page: Reply;
};

type Call = { [Name in RequestName]: { name: Name; request: Request<Name> } }[RequestName];

export class SpacesClient {
  readonly #relay: LocalRelay;
  readonly #profiles = new Map<string, Profile>();
  readonly #homes = new Map<string, string>();
  /** For each page, the sequence number of the last popup that a wait returned. */
  readonly #popupsTold = new Map<string, number>();
  readonly #closing = new AbortController();

  constructor(
    private readonly engine: Engine,
    private readonly identity: Identity,
  ) {
    this.#relay = new LocalRelay(engine.env);
    engine.policy.protect(this.#relay.port);
  }

  async call<Name extends RequestName>(name: Name, given: object, cancel?: AbortSignal): Promise<Answers[Name]> {
    const signal = AbortSignal.any([this.#closing.signal, ...(cancel ? [cancel] : [])]);
    try {
      signal.throwIfAborted();
      const call = { name, request: parseRequest(name, given) } as Call;
      return (await abortable(this.#perform(call, signal), signal)) as Answers[Name];
    } catch (error) {
      if (!signal.aborted) throw error;
      throw new TabwrightError('CANCELLED', cancel?.aborted ? 'The call was cancelled.' : 'The browser is closed.');
    }
  }

  /** Closes no page and ends no space. */
  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([...this.#profiles.values()].map((profile) => profile.close()));
    await this.#relay.close();
  }

  async #perform(call: Call, signal: AbortSignal): Promise<unknown> {
    if (call.name === 'profiles') return { profiles: await this.#relay.profiles() };
    if ('url' in call.request) this.engine.policy.openable(call.request.url);
    const spaceId = 'spaceId' in call.request ? call.request.spaceId : undefined;
    const profileId = await this.#choose(call.request.profileId, spaceId);
    signal.throwIfAborted();
    const answer = await this.#inProfile(profileId, call, signal);
    if (spaceId) this.#homes.set(spaceId, profileId);
    return answer;
  }

  async #inProfile(
    profileId: string,
    call: Exclude<Call, { name: 'profiles' }>,
    signal: AbortSignal,
  ): Promise<unknown> {
    const profile = this.#profile(profileId);
    switch (call.name) {
      case 'list': {
        const { spaces } = await profile.ask('list', {});
        for (const { spaceId } of spaces) this.#homes.set(spaceId, profileId);
        return { spaces };
      }
      case 'open': {
        const { url, profileId: _, ...options } = call.request;
        const { spaceId } = await profile.ask('open', options);
        this.#homes.set(spaceId, profileId);
        const undo = (): Promise<unknown> => profile.ask('finish', { spaceId, keep: [] });
        const status = await firstLoad(profile, { spaceId, pageLabel: 'main' }, url, undo, signal);
        if (status.state !== 'running') throw notRunning(status);
        return status;
      }
      case 'new-page': {
        const page = addressOf(call.request);
        await profile.ask('new-page', page);
        return firstLoad(profile, page, call.request.url, () => profile.ask('close-page', page), signal);
      }
      case 'pages':
        return { pages: (await profile.ask('status', { spaceId: call.request.spaceId })).pages };
      case 'page':
        return profile.operate(
          addressOf(call.request),
          pageOperations[call.request.operation],
          call.request.params,
          signal,
        );
      case 'wait-for-control':
        return waitForControl(profile, call.request, signal);
      case 'wait-for-popup': {
        const key = `${call.request.spaceId}/${call.request.pageLabel}`;
        const after = call.request.after ?? this.#popupsTold.get(key);
        const popup = await waitForPopup(profile, { ...call.request, after }, signal);
        this.#popupsTold.set(key, popup.sequence);
        return popup;
      }
      default: {
        const { profileId: _, ...fields } = call.request;
        return profile.ask(call.name, fields);
      }
    }
  }

  async #choose(named: string | undefined, spaceId: string | undefined): Promise<string> {
    const known = named ?? (spaceId && this.#homes.get(spaceId));
    if (known) return known;
    const ids = (await this.#relay.profiles()).map(({ profileId }) => profileId);
    if (ids.length > 1)
      throw refusal(
        'ambiguous-profile',
        `Several Chrome profiles are connected: ${ids.join(', ')}.`,
        'Give a profileId.',
      );
    if (ids[0]) return ids[0];
    const hint = 'Open Chrome, or run `tabwright extension` to see how to load it.';
    throw new TabwrightError('NO_EXTENSION', 'No Chrome profile is connected to the relay.', hint);
  }

  #profile(profileId: string): Profile {
    const profile =
      this.#profiles.get(profileId) ??
      new Profile(this.engine, this.identity, () => this.#relay.openChannel(profileId));
    this.#profiles.set(profileId, profile);
    return profile;
  }
}

function addressOf({ spaceId, pageLabel }: PageAddress): PageAddress {
  return { spaceId, pageLabel };
}

/** Loads a new page. If that fails the caller gets no handle, so `undo` closes the page, unless the person has it. */
async function firstLoad(
  profile: Profile,
  page: PageAddress,
  url: string,
  undo: () => Promise<unknown>,
  signal: AbortSignal,
): Promise<SpaceStatus> {
  await profile.operate(page, pageOperations.goto, { url }, signal).catch(async (error) => {
    // Such a page has loaded for the person, and the agent needs the handle to hand it off.
    if (hasCode(error, 'SENSITIVE_PAGE')) return;
    // The load's failure is the one to report; a page that could not be closed stays listed.
    if (!hasCode(error, 'SPACE_STOPPED', 'DISCONNECTED', 'CANCELLED')) await undo().catch(() => undefined);
    throw error;
  });
  return profile.ask('status', { spaceId: page.spaceId });
}
