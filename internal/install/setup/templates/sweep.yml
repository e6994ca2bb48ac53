# Repairs what a lost event left wrong. Written by `taintgate init`. If you change
# the Action's inputs in taintgate.yml, change them here too.
#
# In a public repository, GitHub disables this workflow after 60 idle days. The
# gate goes on working, and `taintgate doctor` says how to enable it again.
name: taintgate-sweep

on:
  schedule:
[[- if .Public]]
    - cron: "17 * * * *"
[[- else]]
    # Every four hours. Each run uses runner minutes.
    - cron: "17 0 * * *"
    - cron: "17 4-20/4 * * *"
[[- end]]
  # What a workflow does with its own token starts no run, except this one:
  # gh workflow run taintgate-sweep.yml
  workflow_dispatch:

permissions: {}

jobs:
  sweep:
    name: Sweep
    runs-on: [[.Runner]]
    timeout-minutes: 15
    concurrency:
      group: taintgate-sweep
[[- template "gate" .]]

  # Notes who wrote and who approved each merge, under refs/notes/taintgate. It
  # is a job of its own so that the verdict needs no right to push.
  record:
    name: Record
[[- if not .Public]]
    # Once a day is enough, since taintgate.yml records each merge as it happens.
    if: github.event.schedule != '17 4-20/4 * * *'
[[- end]]
[[- template "record" .]]
