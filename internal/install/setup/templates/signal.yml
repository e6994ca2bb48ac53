# Wakes the taintgate workflow. Written by `taintgate init`.
#
# These events run the pull request's own copy of this file, so it holds no
# permission and decides nothing.
name: taintgate-signal

on:
  pull_request:
    types: [opened, synchronize, reopened, edited, closed, auto_merge_enabled, auto_merge_disabled]
  pull_request_review:
    types: [submitted, dismissed]
  merge_group:

permissions: {}

jobs:
  signal:
    name: Signal
[[- if not .Public]]
    # The gate hears of a pull request through pull_request_target, so this job
    # is skipped, at no cost, unless that event may fail to run the gate: in a
    # public repository, for these two bots, or on a branch named like a hash.
    # The last matters on a change of base, which would leave a success standing.
    if: >-
      github.event_name != 'pull_request' || github.event.changes.base ||
      (!github.event.repository.private && github.server_url == 'https://github.com') ||
      github.event.pull_request.user.login == 'dependabot[bot]' ||
      github.event.sender.login == 'dependabot[bot]' ||
      github.event.sender.login == 'github-actions[bot]'
[[- end]]
    runs-on: [[.Runner]]
    timeout-minutes: 2
    steps:
      - run: "true"
