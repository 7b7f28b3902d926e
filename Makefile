GO ?= go
VERSION ?= 0.2.0
PREFIX ?= /usr/local
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

PROGRAMS = ./arcontrol ./exchange ./externurls ./hostmanage ./parse ./retrieve ./search ./update
PROFILE = $(CURDIR)/etc/package/default.pgo
PGO = $(PROFILE)

.PHONY: build run test soak fuzz bench profile install dist clean

build:
	CGO_ENABLED=0 $(GO) build -pgo="$(PGO)" -ldflags=-w -o bin/ $(PROGRAMS)

# SITE reaches the shell through the environment, so a URL may hold any character.
run: build
	@if [ -n "$$SITE" ]; then exec bin/arcontrol start "$$SITE"; else exec bin/arcontrol demo; fi

# Without the profile, the programs and the tests share their compiled packages.
test soak: PGO = off

test: build
	WEBINDEX_BIN="$(CURDIR)/bin" CGO_ENABLED=$(if $(findstring -race,$(TESTFLAGS)),1,0) $(GO) test $(TESTFLAGS) ./...

soak: build
	WEBINDEX_SOAK=1 WEBINDEX_BIN="$(CURDIR)/bin" $(GO) test -p 1 -count 1 -timeout 2h -v -run Soak ./...

FUZZTIME ?= 2m
fuzz:
	@set -e; for file in $$(grep -rl --include='*_test.go' '^func Fuzz' pkg); do \
		for target in $$(sed -n 's/^func \(Fuzz[A-Za-z0-9]*\).*/\1/p' $$file); do \
			echo "$$file: $$target"; \
			$(GO) test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 2s ./$$(dirname $$file); \
		done; \
	done

bench: build
	CGO_ENABLED=0 $(GO) -C pkg/bench run -pgo="$(PGO)" . $(BENCH)

# Renews the profile that guides the compiler. The compiler inlines hot calls one level deep only; with the
# tokenizer's readTag hidden, it inlines readByte into the loops over a tag's bytes, not those loops into readTag.
profile:
	@set -e; dir=$$(mktemp -d); trap 'rm -rf "$$dir"' EXIT; \
	WEBINDEX_PROFILE=$$dir $(MAKE) bench PGO=off BENCH="-runs 1 -peers none sites/memory"; \
	$(GO) tool pprof -proto -hide 'html\.\(\*Tokenizer\)\.readTag$$' -output "$(PROFILE)" "$$dir"/*

install: build
	etc/package/stage bin "$(DESTDIR)$(PREFIX)"

dist: build
	GO="$(GO)" PROGRAMS="$(PROGRAMS)" PGO="$(PGO)" etc/package/dist $(VERSION) $(PLATFORMS)

clean:
	rm -rf bin dist
