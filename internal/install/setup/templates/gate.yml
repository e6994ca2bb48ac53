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

permissions: {}

jobs:
  evaluate:
    # Never name a job "taintgate": it would pass in the status's place.
    name: Evaluate
[[- if not .Public]]
    # A signal is skipped where pull_request_target does the work. Dependabot's
    # events are left to the signal, since their own runs may not write.
[[- end]]
    if: >-
[[- if not .Public]]
      github.event.workflow_run.conclusion != 'skipped' &&
      (github.event_name != 'pull_request_target' || github.event.sender.login != 'dependabot[bot]') &&
[[- end]]
      (github.event_name != 'issue_comment' ||
      (github.event.issue.pull_request && github.event.comment.user.type != 'Bot' &&
      (contains(github.event.comment.body, '/taintgate') || contains(github.event.changes.body.from, '/taintgate'))))
    runs-on: [[.Runner]]
    timeout-minutes: 15
    # A waiting run may be replaced by a later one, which reads its facts afresh.
[[- if not .Public]]
    # A run on pull_request_target is in a group of its own: its event may know
    # what no later run can read, and its check shows on the pull request.
[[- end]]
    concurrency:
      group: taintgate-${{ github.event.workflow_run.head_sha || github.event.issue.number || github.run_id }}
[[- template "gate" .]]
[[- if not .Public]]

  # Notes who wrote and who approved each merge, under refs/notes/taintgate. It
  # is a job of its own so that the verdict needs no right to push.
  record:
    name: Record
    if: github.event.pull_request.merged
[[- template "record" .]]
[[- end]]
