name: Slow suites

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  slow:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        script: ["test:long", "test:apps", soak]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - uses: ./.github/actions/chromium
      - if: matrix.script == 'test:apps'
        uses: mamba-org/setup-micromamba@v2
      - if: matrix.script == 'test:apps'
        run: sudo apt-get install -qq -y php-cli php-xml php-phpseclib libjs-jquery libjs-jquery-cookie libjs-jquery-ui
      - run: npm run ${{ matrix.script }}
