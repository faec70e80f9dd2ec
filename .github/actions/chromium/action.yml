name: Chromium
description: Builds Tabwright and gets Chromium, since the runners' Google Chrome ignores --load-extension.
runs:
  using: composite
  steps:
    - run: npm ci
      shell: bash
    - name: Let Chromium start its sandbox, whose user namespaces AppArmor forbids, and install its libraries
      if: runner.os == 'Linux'
      shell: bash
      run: |
        sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
        sudo apt-get update -qq
        sudo "$(command -v node)" node_modules/playwright-core/cli.js install-deps chromium
    - shell: bash
      run: |
        installed=$(node dist/bin.js install-browser)
        echo "BROWSER_EXECUTABLE=${installed#Chromium is installed at }" >> "$GITHUB_ENV"
