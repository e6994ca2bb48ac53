#!/usr/bin/env bash
# Gives action.yml a taintgate binary made from the very ref that the workflow
# named, and writes its path to the step output `binary`.
#
# A release's files can be replaced, and its checksums with them. So a download
# is used only if it matches the checksum in RELEASE_PIN or, without one, if its
# attestation names that ref's commit. A download that contradicts the pin fails
# the job. In any other doubt the Action's own source is built: slower, and just
# as pinned.
set -euo pipefail

token=${RELEASE_TOKEN:-}
unset RELEASE_TOKEN
work=$(mktemp -d "$RUNNER_TEMP/taintgate.XXXXXX")
# The workspace may hold a checkout, whose git configuration must not apply.
cd "$work"
export GIT_CEILING_DIRECTORIES=$RUNNER_TEMP
mkdir bin

exe=
if [ "$RUNNER_OS" = Windows ]; then exe=.exe; fi

# refuse REASON ends the job without a binary.
refuse() {
  echo "::error::$1"
  exit 1
}

pin=${RELEASE_PIN:-}
version='v[0-9]+[.][0-9]+[.][0-9]+(-[0-9A-Za-z.-]+)?'
if [ -n "$pin" ] && ! [[ $pin =~ ^$version@sha256:[0-9a-f]{64}$ ]]; then
  refuse "The input release must be TAG@sha256:HASH, where HASH is the SHA-256 of that release's checksums.txt"
fi
pinned_tag=${pin%@*}

# list_refs asks without any credential that the runner's own git may have.
list_refs() {
  GIT_TERMINAL_PROMPT=0 git -c credential.helper= -c http.lowSpeedLimit=1 -c http.lowSpeedTime=20 \
    ls-remote --tags --heads "$GITHUB_SERVER_URL/$ACTION_REPOSITORY.git" >refs 2>/dev/null
}

# list_private_refs keeps the token off the command line, which others can read.
list_private_refs() {
  local basic
  basic=$(printf 'x-access-token:%s' "$token" | base64 | tr -d '\r\n')
  GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="http.$GITHUB_SERVER_URL/.extraHeader" \
    GIT_CONFIG_VALUE_0="Authorization: Basic $basic" list_refs
}

# find_release prints the commit that ACTION_REF names and a version tag on it,
# which is the pinned tag if it can be.
find_release() {
  awk -v ref="$ACTION_REF" -v pinned="refs/tags/$pinned_tag" -v version="^refs/tags/$version\$" '
    # An annotated tag is listed twice, the second time with its commit.
    { sub(/\^\{\}$/, "", $2); commits[$2] = $1 }
    END {
      if (length(ref) == 40 && ref !~ /[^0-9a-fA-F]/) commit = tolower(ref)
      else if (("refs/tags/" ref) in commits) commit = commits["refs/tags/" ref]
      else commit = commits["refs/heads/" ref]
      for (name in commits) {
        if (commits[name] "" != commit "" || name !~ version) continue
        if (best == "" || name == pinned || (best != pinned && length(name) < length(best))) best = name
      }
      if (best == "") exit 1
      print commit, substr(best, length("refs/tags/") + 1)
    }' refs
}

get() { curl --fail --silent --show-error --location --retry 2 --max-time 60 "$@"; }

# api PATH TYPE FILE saves a reply about the Action's repository. When GitHub
# redirects to its storage, curl does not send the token there.
api() {
  get --header @- --header "Accept: $2" --output "$3" "$GITHUB_API_URL/repos/$ACTION_REPOSITORY/$1" \
    <<<"Authorization: Bearer $token"
}

# fetch_public TAG FILE uses none of the API's quota.
fetch_public() { get --output "$2" "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$1/$2"; }

# fetch_private TAG FILE goes through the API, since only that takes a token. A
# runner may lack jq, so awk takes the last asset's address before the file's
# name. A wrong file would not pass verification.
fetch_private() {
  local id
  [ -s release.json ] || api "releases/tags/$1" application/vnd.github+json release.json || return
  id=$(tr ',{' '\n' <release.json | awk -F '"' -v file="$2" '
    $2 == "url" && $4 ~ /\/releases\/assets\/[0-9]+$/ { id = $4; sub(/.*\//, "", id) }
    $2 == "name" && $4 == file && found == "" { found = id }
    END { print found }')
  [ -n "$id" ] && api "releases/assets/$id" application/octet-stream "$2"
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

# listed ARCHIVE reports whether checksums.txt has the archive's checksum.
listed() { grep -Fxq "$(sha256 <"$1")  $1" checksums.txt; }

# check_pin ARCHIVE returns only if the archive is the one that the workflow pinned.
check_pin() {
  local advice="Find out who replaced it. If the change is yours, pin it again with taintgate init --release"
  [ "$(sha256 <checksums.txt)" = "${pin#*@sha256:}" ] ||
    refuse "checksums.txt of release $pinned_tag does not match the checksum in the workflow. $advice"
  listed "$1" || refuse "$1 does not match the pinned checksums.txt. $advice"
}

# check_attestation ARCHIVE COMMIT fails unless the release workflow built it from that commit.
check_attestation() {
  listed "$1" || decline warning "$1 does not match its checksum" || return
  GH_TOKEN=$token gh attestation verify "$1" --hostname "${GITHUB_SERVER_URL#*://}" \
    --repo "$ACTION_REPOSITORY" --source-digest "$2" --deny-self-hosted-runners \
    --signer-workflow "$ACTION_REPOSITORY/.github/workflows/release.yml" ||
    decline warning "no attestation shows that $1 was built from $2. $pin_advice"
}

# download is called as a condition, where `set -e` does not apply.
download() {
  local release commit tag archive file proof fetch=fetch_public
  local pin_advice="Where attestations are not available, pin a checksum with taintgate init --release"
  [ -n "${ACTION_REPOSITORY:-}" ] && [ -n "${ACTION_REF:-}" ] || decline debug "the Action is a local copy" || return
  if ! list_refs; then
    fetch=fetch_private
    list_private_refs || decline warning "the tags of $ACTION_REPOSITORY could not be read. If it is private, \
give the input release-token a token that may read it" || return
  fi
  release=$(find_release) || decline notice "no release was found for $ACTION_REPOSITORY@$ACTION_REF" || return
  read -r commit tag <<<"$release"
  if [ -n "$pin" ] && [ "$tag" != "$pinned_tag" ]; then
    echo "::warning::The workflow pins release $pinned_tag, but runs the Action of $tag. Run taintgate init --release"
    pin=
  fi
  archive=$(archive_name "$tag") || decline notice "no release is made for $RUNNER_OS on $RUNNER_ARCH" || return
  [ -n "$pin" ] || command -v gh >/dev/null ||
    decline notice "this runner has no gh to verify release $tag with. $pin_advice" || return
  for file in "$archive" checksums.txt; do
    "$fetch" "$tag" "$file" || decline warning "$file of release $tag could not be downloaded" || return
  done
  if [ -n "$pin" ]; then
    check_pin "$archive"
    proof="which matches the pinned checksum"
  else
    check_attestation "$archive" "$commit" || return
    proof="attested as built from $commit"
  fi
  case $archive in
  *.zip) unzip -q "$archive" -d bin ;;
  *) tar -xzf "$archive" -C bin ;;
  esac && [ -x "bin/taintgate$exe" ] || decline warning "$archive could not be unpacked" || return
  echo "Installed taintgate $tag, $proof"
}

# find_go prefers the runner's copy of the version in go.mod. A hosted runner names
# it in a variable such as GOROOT_1_26_X64, while its default Go would download it.
find_go() {
  local variable
  variable=GOROOT_$(awk '$1 == "go" { split($2, v, "."); print v[1] "_" v[2] + 0 }' <"$ACTION_PATH/go.mod")_$RUNNER_ARCH
  if [ -n "${!variable:-}" ] && [ -x "${!variable}/bin/go$exe" ]; then
    echo "${!variable}/bin/go$exe"
  else
    command -v go
  fi
}

# build leaves out taintgate-scorecard, which would add minutes to every run.
build() {
  local go
  go=$(find_go) ||
    refuse "Building taintgate needs Go. Pin the Action to a release's commit, or run actions/setup-go before it"
  rm -rf bin
  CGO_ENABLED=0 GOROOT='' GOOS='' GOARCH='' GOWORK=off GOTOOLCHAIN=auto \
    "$go" build -C "$ACTION_PATH" -mod=readonly -trimpath -buildvcs=false -o "$work/bin/taintgate$exe" ./cmd/taintgate
  echo "Built taintgate from the Action's source"
}

download || build
echo "binary=$work/bin/taintgate$exe" >>"$GITHUB_OUTPUT"
