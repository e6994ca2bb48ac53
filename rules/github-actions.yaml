# GitHub Actions, and the forges that copy its format.

- id: workflow-change
  reason: CI runs a changed workflow on the next event, often before anyone has reviewed it.
  severity: medium
  runs: ci
  paths: [".{github,gitea,forgejo}/workflows/*.{yml,yaml}"]
  reader: github-workflow
  examples:
    flagged:
      - path: .github/workflows/ci.yml
        before: "on: push\njobs: {test: {steps: [{run: make test}]}}"
        after: "on: push\njobs: {test: {steps: [{run: make test}, {run: make report}]}}"
      - path: .github/workflows/ci.yml
        before: "on: push\njobs: {test: {steps: [{run: make ship, if: 'false'}]}}"
        after: "on: push\njobs: {test: {steps: [{run: make ship}]}}"
    quiet:
      - path: .github/workflows/ci.yml
        before: "on: push\njobs: {test: {steps: [{uses: actions/checkout@v4}, {run: make test}, {run: make docs, if: always()}]}}"
        after: "name: CI\non: [push]\npermissions: {contents: read}\njobs: {unit: {timeout-minutes: 5, steps: [{uses: actions/checkout@v5}, {name: Test, run: make test}]}}"

- id: action-change
  reason: An action runs inside every job that uses it, with that job's secrets.
  severity: medium
  runs: ci
  paths: ["action.{yml,yaml}"]
  contains: runs
  reader: github-action
  examples:
    flagged:
      - {path: .github/actions/setup/action.yml, after: "runs: {using: composite, steps: [{run: make tools, shell: bash}]}"}
      - {path: action.yml, before: "runs: {using: node20, main: a.js}", after: "runs: {using: node20, main: a.js, post: b.js}"}
    quiet:
      - {path: action.yml, before: "runs: {using: node20, main: a.js}", after: "description: Does a thing\nruns: {using: node20, main: a.js}"}

- id: workflow-privileged-code
  reason: New code in this job runs with a secret, a write permission or a trigger that outsiders can pull.
  severity: high
  runs: ci
  examples:
    flagged:
      - path: .github/workflows/release.yml
        before: "on: {push: {tags: ['v*']}}\njobs: {ship: {steps: [{run: make dist}]}}"
        after: "on: {push: {tags: ['v*']}}\njobs: {ship: {steps: [{run: make dist}, {run: make extra}]}}"
      - path: .github/workflows/ci.yml
        before: "on: push\njobs: {a: {steps: [{run: make docs}]}, b: {permissions: write-all, steps: [{run: make}]}}"
        after: "on: push\njobs: {b: {permissions: write-all, steps: [{run: make}, {run: make docs}]}}"
    quiet:
      - path: .github/workflows/release.yml
        before: "on: release\njobs: {ship: {steps: [{uses: actions/checkout@v4}, {run: make dist}]}}"
        after: "on: release\njobs: {ship: {steps: [{uses: actions/checkout@v5}, {name: Build, run: make dist}]}}"

- id: workflow-privilege
  reason: A job that gains a secret, a write permission or a privileged trigger hands it to everything that the job runs.
  severity: high
  runs: ci
  examples:
    flagged:
      - {path: .github/workflows/ci.yml, before: "on: pull_request\njobs: {a: {}}", after: "on: pull_request_target\njobs: {a: {}}"}
      - {path: .github/workflows/ci.yml, before: "jobs: {a: {}}", after: "jobs: {a: {env: {KEY: '${{ secrets.DEPLOY_KEY }}'}}}"}
      - {path: .github/workflows/ci.yml, before: "permissions: {contents: read}\njobs: {a: {}}", after: "jobs: {a: {}}"}
    quiet:
      - {path: .github/workflows/ci.yml, before: "permissions: write-all\njobs: {a: {}}", after: "jobs: {a: {permissions: {contents: write}}}"}

- id: workflow-third-party-action
  reason: A third-party action is someone else's code, run with the job's token and secrets.
  severity: high
  runs: ci
  examples:
    flagged:
      - path: .github/workflows/ci.yml
        before: "jobs: {a: {steps: [{uses: actions/checkout@v4}]}}"
        after: "jobs: {a: {steps: [{uses: someone/checkout@v4}]}}"
    quiet:
      - path: .github/workflows/ci.yml
        before: "jobs: {a: {steps: [{uses: someone/lint@v1}]}}"
        after: "jobs: {a: {steps: [{uses: someone/lint@v2}]}}"

- id: workflow-injection
  reason: An expression is pasted into the script before it runs, so whoever writes the title or comment writes code.
  severity: high
  runs: ci
  examples:
    flagged:
      - {path: .github/workflows/ci.yml, after: "jobs: {a: {steps: [{run: 'echo \"${{ github.event.pull_request.title }}\"'}]}}"}
    quiet:
      - {path: .github/workflows/ci.yml, after: "jobs: {a: {steps: [{run: 'echo \"$TITLE\"', env: {TITLE: '${{ github.event.issue.title }}'}}]}}"}
