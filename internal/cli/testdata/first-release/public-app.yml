# Posts the commit status "taintgate". Written by `taintgate init`; run
# `taintgate doctor` after you change it.
name: taintgate

# These events run the default branch's copy of this file, so a pull request
# cannot edit its own gate. That is safe because nothing here checks out or runs
# a pull request's code: keep it so.
on: # zizmor: ignore[dangerous-triggers]
  workflow_run:
    workflows: [taintgate-signal]
    types: [completed]
  issue_comment:
    types: [created, edited, deleted]
  # Repairs what a lost event left wrong.
  schedule:
    - cron: "17 * * * *"

permissions: {}

jobs:
  evaluate:
    # Never name a job "taintgate": it would pass in the status's place.
    name: Evaluate
    if: >-
      github.event_name != 'issue_comment' ||
      (github.event.issue.pull_request && github.event.comment.user.type != 'Bot' &&
      (contains(github.event.comment.body, '/taintgate') || contains(github.event.changes.body.from, '/taintgate')))
    runs-on: ubuntu-latest
    timeout-minutes: 15
    # One run at a time for each commit. A waiting run may be replaced, as every
    # run reads its facts afresh.
    concurrency:
      group: taintgate-${{ github.event.pull_request.head.sha || github.event.workflow_run.head_sha || github.event.issue.number || 'sweep' }}
    environment:
      name: taintgate # holds the App's key; allow only the default branch
      deployment: false
    permissions: {} # the App's token does the work
    steps:
      - id: taintgate
        uses: acme/taintgate@0123456789abcdef0123456789abcdef01234567
        with:
          task: gate
          app-id: "4242"
          private-key: ${{ secrets.TAINTGATE_PRIVATE_KEY }}

  # Notes who wrote and who approved each merge, under refs/notes/taintgate. It
  # is a job of its own so that the verdict needs no right to push.
  record:
    name: Record
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    environment:
      name: taintgate # holds the App's key; allow only the default branch
      deployment: false
    permissions:
      contents: write # to push the notes
      pull-requests: read # to see who approved
      statuses: read # to see what the gate saw
    steps:
      - id: taintgate
        uses: acme/taintgate@0123456789abcdef0123456789abcdef01234567
        with:
          task: record
          app-id: "4242"
          private-key: ${{ secrets.TAINTGATE_PRIVATE_KEY }}
