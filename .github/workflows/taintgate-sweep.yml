# Repairs what a lost event left wrong. Written by `taintgate init`. If you change
# the Action's inputs in taintgate.yml, change them here too.
#
# In a public repository, GitHub disables this workflow after 60 idle days. The
# gate goes on working, and `taintgate doctor` says how to enable it again.
name: taintgate-sweep

on:
  schedule:
    - cron: "17 * * * *"
  # What a workflow does with its own token starts no run, except this one:
  # gh workflow run taintgate-sweep.yml
  workflow_dispatch:

permissions: {}

jobs:
  sweep:
    name: Sweep
    runs-on: ubuntu-latest
    timeout-minutes: 15
    concurrency:
      group: taintgate-sweep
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

  # Notes who wrote and who approved each merge, under refs/notes/taintgate. It
  # is a job of its own so that the verdict needs no right to push.
  record:
    name: Record
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write # to push the notes
      pull-requests: read # to see who approved
      statuses: read # to see what the gate saw
    steps:
      # This repository is the Action, so it runs the default branch's source.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - id: taintgate
        uses: ./
        with:
          task: record
