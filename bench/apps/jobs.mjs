// The jobs: in words for a model, and as a script. Each is checked through the app's own data.
//
// A script starts at the app's first page. Each of its stages holds the steps that can be foreseen from one look at the
// page, and ends with the words that show it has worked. `slow` marks words that come after the app's own background work.

const stage = (words, ...steps) => ({ steps, words });
const slow = (words, ...steps) => ({ steps, words, isSlow: true });
const click = (target) => ['click', target];
const fill = (target, text) => ['fill', target, text];
const press = (key) => ['press', key];

const ISSUES = stage('Checkout times out', click('a.item[href="/ada/shop/issues"]'));
const ADMIN = stage('User Manager', click('#dokuwiki__usertools a[href*="do=admin"]'));
const USERS = stage('Add user', click('a[href*="page=usermanager"]'));
const DEPLOY = stage('Successfully deployed', click('#red-ui-header-button-deploy'));

export const FIRST_WORDS = { gitea: 'config.js', dokuwiki: 'Admin', jupyterlab: 'Terminal', 'node-red': 'Flow 1' };

export const JOBS = [
  {
    name: 'gitea-open-issue',
    app: 'gitea',
    words: 'Open an issue titled "Cart is empty" whose text is "After signing in."',
    script: [
      ISSUES,
      stage('Create Issue', click('a.issue-list-new')),
      stage(
        'opened',
        fill('#issue_title', 'Cart is empty'),
        fill('textarea[name=content]', 'After signing in.'),
        click('#new-issue button.primary'),
      ),
    ],
    async isDone({ api }) {
      const { title, body } = await api('/repos/ada/shop/issues/2');
      return title === 'Cart is empty' && body === 'After signing in.';
    },
  },
  {
    name: 'gitea-close-issue',
    app: 'gitea',
    words: 'Close the issue about the checkout with the comment "Fixed."',
    script: [
      ISSUES,
      stage('two tries', click('a.issue-title')),
      stage('Reopen', fill('#comment-form textarea[name=content]', 'Fixed.'), click('#status-button')),
    ],
    async isDone({ api }) {
      const [comment] = await api('/repos/ada/shop/issues/1/comments');
      return comment?.body === 'Fixed.' && (await api('/repos/ada/shop/issues/1')).state === 'closed';
    },
  },
  {
    name: 'gitea-milestone',
    app: 'gitea',
    words: 'Add a milestone called "Spring".',
    script: [
      ISSUES,
      stage('New Milestone', click('a[href="/ada/shop/milestones"]')),
      stage('Create Milestone', click('a[href="/ada/shop/milestones/new"]')),
      stage('has been created', fill('input[name=title]', 'Spring'), click('[role=main] form button.primary')),
    ],
    isDone: async ({ api }) => (await api('/repos/ada/shop/milestones')).some(({ title }) => title === 'Spring'),
  },
  {
    name: 'gitea-read-file',
    app: 'gitea',
    words: 'Which port does config.js set?',
    script: [{ ...stage('retries', click('a[title="config.js"]')), answerIn: '.file-view' }],
    async isDone({ api }, answer) {
      const { content } = await api('/repos/ada/shop/contents/config.js');
      return answer.includes(/port = (\d+)/.exec(atob(content))[1]);
    },
  },
  {
    name: 'dokuwiki-add-user',
    app: 'dokuwiki',
    words: 'Add the user "bo", named Bo, with the password "tent-and-stove" and the address bo@example.org.',
    script: [
      ADMIN,
      USERS,
      stage(
        'added successfully',
        fill('#add_userid', 'bo'),
        fill('#add_userpass', 'tent-and-stove'),
        fill('#add_userpass2', 'tent-and-stove'),
        fill('#add_username', 'Bo'),
        fill('#add_usermail', 'bo@example.org'),
        press('Enter'),
      ),
    ],
    isDone: ({ stored }) => /^bo:.+:Bo:bo@example\.org:/m.test(stored('conf/users.auth.php')),
  },
  {
    name: 'dokuwiki-find-user',
    app: 'dokuwiki',
    words: "What is the user Lin's email address?",
    // Added for this job alone, so that no earlier one shows the answer.
    prepare: ({ addUser }) => addUser('lin:x:Lin:lin.k@example.org:user'),
    script: [ADMIN, { ...USERS, answerIn: '#user__manager' }],
    isDone: ({ stored }, answer) => answer.includes(/^lin:.*:(.+@[^:]+):/m.exec(stored('conf/users.auth.php'))[1]),
  },
  {
    name: 'dokuwiki-title',
    app: 'dokuwiki',
    words: 'Change the title of the wiki to "Field notes".',
    script: [
      ADMIN,
      stage('Configuration Manager', click('a[href*="page=config"]')),
      stage('updated successfully', fill('#config___title', 'Field notes'), press('Enter')),
    ],
    isDone: ({ stored }) => stored('conf/local.php').includes("$conf['title'] = 'Field notes'"),
  },
  {
    name: 'dokuwiki-write-page',
    app: 'dokuwiki',
    words: 'Create the start page with the text "Pack the tent."',
    script: [
      stage('Edit summary', click('#dokuwiki__pagetools a[accesskey=e]')),
      stage('Last modified', fill('#wiki__text', 'Pack the tent.'), click('#edbtn__save')),
    ],
    isDone: ({ stored }) => stored('data/pages/start.txt').trim() === 'Pack the tent.',
  },
  {
    name: 'jupyterlab-folder',
    app: 'jupyterlab',
    words: 'Make a folder called "results".',
    script: [
      stage('Name', click('[data-command="filebrowser:create-new-directory"]')),
      stage('results', fill('.jp-DirListing-editor', 'results'), press('Enter')),
    ],
    isDone: async ({ api }) => (await api('/contents/results')).type === 'directory',
  },
  {
    name: 'jupyterlab-notebook',
    app: 'jupyterlab',
    words: 'In a new notebook, run print(6 * 7000), and save it as Untitled.ipynb.',
    script: [
      slow('Idle', click('.jp-LauncherCard[data-category=Notebook]')),
      slow('42000', fill('.jp-Notebook .cm-content', 'print(6 * 7000)'), press('Shift+Enter')),
      stage('Rename', press('Control+s')),
      stage('Untitled.ipynb', click('.jp-Dialog .jp-mod-accept')),
    ],
    isDone: async ({ api }) => (await api('/contents/Untitled.ipynb')).content.cells[0].outputs[0].text === '42000\n',
  },
  {
    name: 'node-red-rename',
    app: 'node-red',
    words: 'Rename the flow to "Sensors", and deploy.',
    script: [
      stage('Edit flow', ['dblclick', '.red-ui-tab a[href="#flow"]']),
      stage('Sensors', fill('#node-input-name', 'Sensors'), click('#node-dialog-ok')),
      DEPLOY,
    ],
    isDone: async ({ api }) => (await api('/flows')).some(({ label }) => label === 'Sensors'),
  },
  {
    name: 'node-red-add-flow',
    app: 'node-red',
    words: 'Add a second flow, and deploy.',
    script: [stage('Flow 2', click('#red-ui-workspace .red-ui-tab-button.red-ui-tabs-add a')), DEPLOY],
    isDone: async ({ api }) => (await api('/flows')).filter(({ type }) => type === 'tab').length === 2,
  },
];
