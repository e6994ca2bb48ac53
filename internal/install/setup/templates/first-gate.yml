[[- /* As the first release wrote it. Init knows an unedited copy by this text, so never change it. */ -]]
# Posts the commit status "taintgate". Written by `taintgate init`; run
# `taintgate doctor` after you change it.
name: taintgate

# These events run the default branch's copy of this file, so a pull request
# cannot edit its own gate. That is safe because nothing here checks out or runs
# a pull request's code: keep it so.
on: # zizmor: ignore[dangerous-triggers]
[[- if not .Public]]
  # GitHub may block this event in a public repository. The signal covers for
  # it, and `taintgate init --public` leaves it out.
  pull_request_target:
    types: [opened, synchronize, reopened, edited, closed, auto_merge_enabled, auto_merge_disabled]
[[- end]]
  workflow_run:
    workflows: [taintgate-signal]
    types: [completed]
  issue_comment:
    types: [created, edited, deleted]
  # Repairs what a lost event left wrong.[[if not .Public]] Each run uses runner minutes.[[end]]
  schedule:
    - cron: "17 [[if .Public]]*[[else]]*/4[[end]] * * *"

permissions: {}

jobs:
  evaluate:
    # Never name a job "taintgate": it would pass in the status's place.
    name: Evaluate
    if: >-
      github.event_name != 'issue_comment' ||
      (github.event.issue.pull_request && github.event.comment.user.type != 'Bot' &&
      (contains(github.event.comment.body, '/taintgate') || contains(github.event.changes.body.from, '/taintgate')))
    runs-on: [[.Runner]]
    timeout-minutes: 15
    # One run at a time for each commit. A waiting run may be replaced, as every
    # run reads its facts afresh.
    concurrency:
      group: taintgate-${{ github.event.pull_request.head.sha || github.event.workflow_run.head_sha || github.event.issue.number || 'sweep' }}
[[- template "environment" .]]
[[- if .AppID]]
    permissions: {} # the App's token does the work
[[- else]]
    permissions:
      contents: read # with write, it also turns a forbidden auto-merge off
      pull-requests: write # for its one comment
      statuses: write # for the verdict
[[- end]]
    steps:
[[- template "action" .]]
          task: gate
[[- template "identity" .]]

  # Notes who wrote and who approved each merge, under refs/notes/taintgate. It
  # is a job of its own so that the verdict needs no right to push.
  record:
    name: Record
    if: [[if not .Public]]github.event.pull_request.merged || [[end]]github.event_name == 'schedule'
    runs-on: [[.Runner]]
    timeout-minutes: 15
[[- template "environment" .]]
    permissions:
      contents: write # to push the notes
      pull-requests: read # to see who approved
      statuses: read # to see what the gate saw
    steps:
[[- template "action" .]]
          task: record
[[- template "identity" .]]

[[- define "environment"]]
[[- if .AppID]]
    environment:
      name: taintgate # holds the App's key; allow only the default branch
      deployment: false
[[- end]]
[[- end]]

[[- define "action"]]
[[- if .Local]]
      # This repository is the Action, so it runs the default branch's source.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
[[- end]]
      - id: taintgate
        uses: [[.Action]]
        with:
[[- end]]

[[- define "identity"]]
[[- if .AppID]]
          app-id: "[[.AppID]]"
          private-key: ${{ secrets.TAINTGATE_PRIVATE_KEY }}
[[- end]]
[[- end]]
