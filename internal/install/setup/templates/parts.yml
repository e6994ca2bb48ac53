[[- /* What the gate's jobs and the sweep's have in common. */ -]]

[[- define "gate"]]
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
[[- template "inputs" .]]
[[- end]]

[[- define "record"]]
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
[[- template "inputs" .]]
[[- end]]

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

[[- define "inputs"]]
[[- if .Release]]
          release: [[.Release]]
[[- end]]
[[- if not .Local]]
          # For a private copy of the Action. Any branch can read it, so let it only read that copy.
          release-token: ${{ secrets.TAINTGATE_RELEASE_TOKEN }} # zizmor: ignore[secrets-outside-env]
[[- end]]
[[- if .AppID]]
          app-id: "[[.AppID]]"
          private-key: ${{ secrets.TAINTGATE_PRIVATE_KEY }}
[[- end]]
[[- end]]
