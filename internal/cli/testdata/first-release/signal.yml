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
    runs-on: ubuntu-latest
    timeout-minutes: 2
    steps:
      - run: "true"
