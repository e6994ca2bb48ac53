#!/usr/bin/env bash
# Gives action.yml a taintgate binary made from the very ref that the workflow
# named, and writes its path to the step output `binary`.
#
# A release's files can be replaced, and its checksums with them, so a download
# is used only if its attestation names that ref's commit. Whenever that cannot
# be shown, the Action's own source is built: slower, and just as pinned.
set -euo pipefail

token=${ATTESTATION_TOKEN:-}
unset ATTESTATION_TOKEN
work=$(mktemp -d "$RUNNER_TEMP/taintgate.XXXXXX")
# The workspace may hold a checkout, whose git configuration must not apply.
cd "$work"
export GIT_CEILING_DIRECTORIES=$RUNNER_TEMP
mkdir bin

exe=
if [ "$RUNNER_OS" = Windows ]; then exe=.exe; fi

# find_release prints the commit that ACTION_REF names and a version tag on it.
find_release() {
  GIT_TERMINAL_PROMPT=0 git -c http.lowSpeedLimit=1 -c http.lowSpeedTime=20 \
    ls-remote --tags --heads "$GITHUB_SERVER_URL/$ACTION_REPOSITORY.git" 2>/dev/null |
    awk -v ref="$ACTION_REF" '
      # An annotated tag is listed twice, the second time with its commit.
      { sub(/\^\{\}$/, "", $2); commits[$2] = $1 }
      END {
        if (length(ref) == 40 && ref !~ /[^0-9a-fA-F]/) commit = tolower(ref)
        else if (("refs/tags/" ref) in commits) commit = commits["refs/tags/" ref]
        else commit = commits["refs/heads/" ref]
        for (name in commits) {
          if (commits[name] "" != commit "" || name !~ /^refs\/tags\/v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$/) continue
          if (best == "" || length(name) < length(best)) best = name
        }
        if (best == "") exit 1
        print commit, substr(best, length("refs/tags/") + 1)
      }'
}

# archive_name follows the name_template in .goreleaser.yaml.
archive_name() {
  local os arch format=tar.gz
  case $RUNNER_OS in
  Linux) os=linux ;;
  macOS) os=darwin ;;
  Windows) os=windows format=zip ;;
  *) return 1 ;;
  esac
  case $RUNNER_ARCH in
  X64) arch=amd64 ;;
  ARM64) arch=arm64 ;;
  *) return 1 ;;
  esac
  echo "taintgate_${1#v}_${os}_$arch.$format"
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# decline LEVEL REASON says why no release is used, and fails.
decline() {
  echo "::$1::taintgate is built from source, because $2"
  return 1
}

# download is called as a condition, where `set -e` does not apply.
download() {
  local release commit tag archive file
  [ -n "${ACTION_REPOSITORY:-}" ] && [ -n "${ACTION_REF:-}" ] || decline debug "the Action is a local copy" || return
  release=$(find_release) || decline notice "no release was found for $ACTION_REPOSITORY@$ACTION_REF" || return
  read -r commit tag <<<"$release"
  archive=$(archive_name "$tag") || decline notice "no release is made for $RUNNER_OS on $RUNNER_ARCH" || return
  command -v gh >/dev/null || decline notice "this runner has no gh to verify release $tag with" || return
  for file in "$archive" checksums.txt; do
    curl --fail --silent --show-error --location --retry 2 --max-time 60 --output "$file" \
      "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$tag/$file" ||
      decline warning "$file of release $tag could not be downloaded" || return
  done
  grep -Fxq "$(sha256 <"$archive")  $archive" checksums.txt ||
    decline warning "$archive does not match its checksum" || return
  GH_TOKEN=$token gh attestation verify "$archive" --hostname "${GITHUB_SERVER_URL#*://}" \
    --repo "$ACTION_REPOSITORY" --source-digest "$commit" --deny-self-hosted-runners \
    --signer-workflow "$ACTION_REPOSITORY/.github/workflows/release.yml" ||
    decline warning "no attestation shows that $archive was built from $commit" || return
  case $archive in
  *.zip) unzip -q "$archive" -d bin ;;
  *) tar -xzf "$archive" -C bin ;;
  esac && [ -x "bin/taintgate$exe" ] || decline warning "$archive could not be unpacked" || return
  echo "Installed taintgate $tag, attested as built from $commit"
}

# build leaves out taintgate-scorecard, which would add minutes to every run.
build() {
  if ! command -v go >/dev/null; then
    echo "::error::Building taintgate needs Go. Pin the Action to a release's commit, or run actions/setup-go before it"
    return 1
  fi
  rm -rf bin
  CGO_ENABLED=0 GOOS='' GOARCH='' GOWORK=off GOTOOLCHAIN=auto \
    go build -C "$ACTION_PATH" -mod=readonly -trimpath -buildvcs=false -o "$work/bin/taintgate$exe" ./cmd/taintgate
  echo "Built taintgate from the Action's source"
}

download || build
echo "binary=$work/bin/taintgate$exe" >>"$GITHUB_OUTPUT"
