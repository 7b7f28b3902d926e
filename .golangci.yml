version: "2"
run:
  tests: true
linters:
  default: standard
  enable: [errorlint, misspell, unconvert, usestdlibvars, bodyclose, copyloopvar, nolintlint]
  exclusions:
    presets: [std-error-handling]
  settings:
    misspell:
      mode: restricted
