version: 2
project_name: taintgate

builds:
  - &binary
    id: taintgate
    binary: taintgate
    main: ./cmd/taintgate
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/taintgate/taintgate/internal/cli.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
  - <<: *binary
    id: taintgate-scorecard
    binary: taintgate-scorecard
    main: ./cmd/taintgate-scorecard

# scripts/action-install.sh depends on these names, and on the flat layout.
archives:
  - name_template: "taintgate_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README*, docs/*.md]

checksum:
  name_template: checksums.txt

release:
  draft: true
  prerelease: auto

changelog:
  use: git
  sort: asc
