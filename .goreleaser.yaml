version: 2
project_name: parley

before:
  hooks:
    - sh scripts/licenses .tools/THIRD_PARTY_LICENSES.txt

builds:
  - main: ./cmd/parley
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags:
      - -s -w -X github.com/parley/parley/internal/app/version.release=v{{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]

archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - README*
      - CHANGELOG.md
      - LICENSE*
      - src: .tools/THIRD_PARTY_LICENSES.txt
        strip_parent: true
      - docs/*.md
      - docs/*.png
      - configs/*.yaml
      # By extension, which leaves out a .env beside the Compose file.
      - configs/deploy/*.yaml
      - configs/deploy/*.service

checksum:
  name_template: checksums.txt

release:
  draft: true
