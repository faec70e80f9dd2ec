type Step = { action: string } & Record<string, unknown>;

export const SAMPLE_PAGE = `<title>Desk</title><button onclick="did('rang')">Ring</button><button onclick="setTimeout(confirm)">Ask</button>
  <label>Note <input></label><label>Size <select><option>Small<option>Large</select></label>
  <label><input type="checkbox"> Agree</label><label>File <input type="file"></label><a href="?next">Next</a>
  <form onsubmit="this.remove(); return false"><input id="user"><input id="pass" type="password"><button>Go</button></form>`;

/**
 * For each action, steps that end in a call of it that succeeds on the sample page. A new action needs an entry.
 * `after` undoes what would disturb the next sample.
 */
export function samples(url: string): Record<string, { before?: Step[]; input?: object; after?: Step[] }> {
  const next = { action: 'click', selector: 'Next' };
  const capture = { action: 'capsule_start' };
  const finish = { action: 'capsule_finish', name: 'desk' };
  const signIn = { usernameSelector: '#user', usernameValue: 'ada', passwordSelector: '#pass', submitSelector: 'Go' };
  return {
    browser_navigate: { input: { url } },
    browser_snapshot: {},
    browser_click: { input: { selector: 'Ring' } },
    browser_type: { input: { selector: 'Note', value: 'Ring twice' } },
    browser_select_option: { input: { selector: 'Size', value: 'Large' } },
    browser_check: { input: { selector: 'Agree' } },
    browser_press_key: { input: { key: 'Tab' } },
    browser_hover: { input: { selector: 'Ring' } },
    browser_drag: { input: { sourceSelector: 'Ring', targetSelector: 'Note' } },
    browser_scroll: { input: { selector: 'Ring' } },
    browser_upload: { input: { selector: 'File', paths: ['note.txt'] } },
    browser_dialog: { before: [{ action: 'click', selector: 'Ask' }], input: { accept: true } },
    browser_wait: { input: { text: 'Ring' } },
    browser_read: {},
    browser_screenshot: {},
    browser_evaluate: { input: { script: '1 + 1' } },
    browser_batch: { input: { actions: [{ action: 'click', selector: 'Ring' }] } },
    browser_go_back: { before: [next] },
    browser_go_forward: { before: [next, { action: 'go_back' }] },
    browser_reload: {},
    browser_tab_new: { input: { url }, after: [{ action: 'close' }] },
    browser_tab_list: {},
    browser_tab_select: { input: { tabId: 't1' } },
    browser_close: { before: [{ action: 'tab_new' }] },
    browser_console_messages: {},
    browser_network_requests: {},
    browser_inspect: { input: { selector: 'Ring', styles: ['color'] } },
    browser_audit: { input: { checks: ['layout'] } },
    browser_emulate: { input: { colorScheme: 'light' } },
    browser_route: { input: { url: '/api/none', json: [] }, after: [{ action: 'route', clear: true }] },
    browser_cookies: { input: { name: 'desk', value: 'oak' }, after: [{ action: 'cookies', clear: true }] },
    browser_pdf: {},
    browser_query: { input: { selector: 'css=button' } },
    browser_video: { after: [{ action: 'browser_video', stop: true }] },
    browser_trace: { after: [{ action: 'trace', stop: true }] },
    browser_heap: {},
    browser_page_tools: {},
    browser_state: { input: { save: 'desk' } },
    test_scenario_run: { input: { name: 'inner', steps: [{ action: 'click', selector: 'Ring' }] } },
    test_scenario_status: {},
    test_assert: { input: { type: 'exists', selector: 'Ring' } },
    test_fill_form: { input: { fields: [{ selector: 'Note', value: 'Ring twice' }] } },
    test_auth_flow: { input: { ...signIn, url, passwordValue: '{{secret:PASS}}' } },
    test_watch_events: { input: { events: ['navigation'] }, after: [{ action: 'test_stop_watch' }] },
    test_stop_watch: { before: [{ action: 'test_watch_events', events: ['navigation'] }] },
    session_start: { after: [{ action: 'session_end' }] },
    session_end: { before: [{ action: 'session_start' }] },
    session_list: {},
    session_replay: { input: { sessionId: 'first', run: true } },
    visual_baseline: { input: { name: 'desk' } },
    visual_compare: { before: [{ action: 'visual_baseline', name: 'desk' }], input: { name: 'desk' } },
    capsule_start: { after: [finish] },
    capsule_step: { before: [capture], after: [finish] },
    capsule_finish: { before: [capture], input: { name: 'desk' } },
    capsule_open: { before: [capture, finish], input: { name: 'desk' }, after: [{ action: 'close' }] },
    capsule_shake: { before: [capture, finish], input: { name: 'desk' } },
    capsule_replay: { before: [capture, finish], input: { name: 'desk' } },
    sleep: { input: { ms: 1 } },
    waitForSelector: { input: { selector: 'Ring' } },
    waitForText: { input: { expected: 'Ring' } },
    waitForNavigation: { before: [next] },
    waitForNetworkIdle: {},
    fail: { input: { message: 'Not written yet' } },
  };
}
