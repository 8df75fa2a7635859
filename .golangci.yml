version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - depguard
    - durationcheck
    - errorlint
    - exhaustive
    - gocognit
    - gocritic
    - misspell
    - modernize
    - nilerr
    - nilnil
    - noctx
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        # Nothing is lost if these fail: they end reading or a connection, or write to a terminal.
        - (*os.File).Close
        - (io.Closer).Close
        - (io.ReadCloser).Close
        - (io/fs.File).Close
        - (net.Listener).Close
        - (*os.Root).Close
        - (github.com/runloft/runloft/internal/work/sandbox.Box).Close # the next worker clears what is left
        - (*github.com/runloft/runloft/internal/work/lab.Lab).Close
        - fmt.Fprintf
        - fmt.Fprintln
    exhaustive:
      default-signifies-exhaustive: true
    gocognit:
      min-complexity: 25
    thelper:
      tb: {name: false}
      test: {begin: false} # a test's body that is passed to a suite is no helper
    # A wing imports only itself and the wings below it. Tests may wire up the whole.
    depguard:
      rules:
        base:
          files: ["**/internal/base/**", "!$test"]
          deny:
            - {pkg: github.com/runloft/runloft/internal/catalog, desc: a wing imports only those below it}
            - &ledger {pkg: github.com/runloft/runloft/internal/ledger, desc: a wing imports only those below it}
            - &learn {pkg: github.com/runloft/runloft/internal/learn, desc: a wing imports only those below it}
            - &work {pkg: github.com/runloft/runloft/internal/work, desc: a wing imports only those below it}
        catalog:
          files: ["**/internal/catalog/**", "!$test"]
          deny: [*ledger, *learn, *work]
        ledger:
          files: ["**/internal/ledger/**", "!$test"]
          deny: [*learn, *work]
        learn:
          files: ["**/internal/learn/**", "!$test"]
          deny: [*work]
        schema:
          files: ["**/queries/**", "**/migrations/**", "**/static/**"]
          deny:
            - {pkg: github.com/runloft/runloft/internal, desc: these stand below every wing}
        only-cli-imports-web:
          files: ["$all", "!**/internal/cli/**", "!**/web/**", "!**/main.go", "!$test"]
          deny:
            - {pkg: github.com/runloft/runloft/web, desc: only cli imports web}
            - {pkg: github.com/runloft/runloft/internal/cli, desc: only main imports cli}
        only-web-imports-views:
          files: ["$all", "!**/web/**"]
          deny:
            - {pkg: github.com/runloft/runloft/views, desc: only web imports views}
        views-never-query:
          files: ["**/views/**"]
          deny:
            - {pkg: github.com/runloft/runloft/internal/base/db, desc: views are given what they show}
            - {pkg: github.com/jackc/pgx, desc: views are given what they show}
  exclusions:
    rules:
      - {linters: [bodyclose], source: 'client\.Read\[|accepted\('} # which close it

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/runloft/runloft]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
