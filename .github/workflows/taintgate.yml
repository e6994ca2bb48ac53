# Posts the commit status "taintgate". Written by `taintgate init`; run
# `taintgate doctor` after you change it.
name: taintgate

# These events run the default branch's copy of this file, so a pull request
# cannot edit its own gate. That is safe because nothing here checks out or runs
# a pull request's code: keep it so.
#
# Add no timer here. In an idle public repository, GitHub disables a workflow
# that has one. The timer is in taintgate-sweep.yml.
on: # zizmor: ignore[dangerous-triggers]
  workflow_run:
    workflows: [taintgate-signal]
    types: [completed]
  issue_comment:
    types: [created, edited, deleted]

permissions: {}

jobs:
  evaluate:
    # Never name a job "taintgate": it would pass in the status's place.
    name: Evaluate
    if: >-
      (github.event_name != 'issue_comment' ||
      (github.event.issue.pull_request && github.event.comment.user.type != 'Bot' &&
      (contains(github.event.comment.body, '/taintgate') || contains(github.event.changes.body.from, '/taintgate'))))
    runs-on: ubuntu-latest
    timeout-minutes: 15
    # A waiting run may be replaced by a later one, which reads its facts afresh.
    concurrency:
      group: taintgate-${{ github.event.workflow_run.head_sha || github.event.issue.number || github.run_id }}
    permissions:
      contents: read # with write, it also turns a forbidden auto-merge off
      pull-requests: write # for its one comment
      statuses: write # for the verdict
    steps:
      # This repository is the Action, so it runs the default branch's source.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - id: taintgate
        uses: ./
        with:
          task: gate
