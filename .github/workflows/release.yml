# The Action trusts an archive that this file attests, and knows this file by its
# path: rename it together with --signer-workflow in scripts/action-install.sh.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions: {}

concurrency:
  group: release-${{ github.ref }}

jobs:
  release:
    name: Build, attest and publish
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write # to create the release
      id-token: write # to sign the attestation
      attestations: write # to store it
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
        with:
          go-version: "1.26"
          check-latest: true
          cache: false # another workflow could have poisoned it
      - uses: goreleaser/goreleaser-action@f06c13b6b1a9625abc9e6e439d9c05a8f2190e94 # v7.2.3
        with:
          version: "~> v2"
          args: release --clean
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - uses: actions/attest-build-provenance@4d101475d8b20a2381f78447822ac1eab6504dd8 # v4.2.2
        # Only Enterprise Cloud attests in a private repository. Other plans pin the checksum.
        continue-on-error: ${{ github.event.repository.private }}
        with:
          subject-checksums: dist/checksums.txt
      - name: Show how to pin it
        run: |
          hash=$(sha256sum <dist/checksums.txt | cut -d ' ' -f 1)
          echo "    taintgate init --action $GITHUB_REPOSITORY@$(git rev-parse HEAD) --release $GITHUB_REF_NAME@sha256:$hash" |
            tee -a "$GITHUB_STEP_SUMMARY"
      # GoReleaser leaves a draft, so that nothing is public before it is attested.
      - name: Publish
        run: gh release edit "$GITHUB_REF_NAME" --draft=false
        env:
          GH_TOKEN: ${{ github.token }}
