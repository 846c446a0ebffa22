version: "2"

run:
  build-tags: [browser, llm, deploy]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - lll
    - misspell
    - nilerr
    - nolintlint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    lll:
      line-length: 140
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      # A struct tag cannot be broken.
      - linters: [lll]
        source: '`.*help:".*`$'

formatters:
  enable: [gofmt, goimports]
