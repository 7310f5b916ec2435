#!/usr/bin/env bash
# Builds an archive for each platform into FOLDER, with a file of their checksums. It needs Go, git, tar, zip and shasum.
#
#   packaging/archives.sh [FOLDER [OS/ARCH...]]
set -euo pipefail

mkdir -p "${1:-dist}"
folder=$(cd "${1:-dist}" && pwd)
platforms=("${@:2}")
if [ ${#platforms[@]} -eq 0 ]; then
  platforms=(linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64)
fi

cd "$(dirname "$0")/.."
version=${VERSION:-$(git describe --tags --always --dirty)}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CGO_ENABLED=0

# copy_licences copies the licence of each module that the binary links into a folder.
copy_licences() {
  go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/bpelrun | sort -u |
    while read -r module source; do
      mkdir -p "$1/$module"
      find "$source" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) \
        -exec install -m 644 {} "$1/$module" \;
    done
}

archives=()
for platform in "${platforms[@]}"; do
  export GOOS=${platform%/*} GOARCH=${platform#*/}
  name=bpelrun-$version-$GOOS-$GOARCH
  content=$work/$name
  go build -trimpath -ldflags=-s -o "$content/" ./cmd/bpelrun
  cp -R README.md LICENSE docs "$content"
  copy_licences "$content/licences"
  if [ "$GOOS" = linux ]; then
    cp packaging/bpelrun.service packaging/settings/bpelrun.yaml "$content"
  fi
  if [ "$GOOS" = windows ]; then
    archive=$name.zip
    (cd "$work" && zip -qr "$archive" "$name")
  else
    archive=$name.tar.gz
    tar -C "$work" -czf "$work/$archive" "$name"
  fi
  mv "$work/$archive" "$folder"
  archives+=("$archive")
  echo "$folder/$archive"
done

cd "$folder"
shasum -a 256 "${archives[@]}" >"bpelrun-$version-checksums.txt"
