version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        go-git:
          files: ["!**/internal/gitrepo/**"]
          deny:
            - pkg: github.com/go-git/go-git
              desc: only internal/gitrepo reads git's formats
        go-github:
          files: ["!**/internal/github/**"]
          deny:
            - pkg: github.com/google/go-github
              desc: only internal/github speaks to the API
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
