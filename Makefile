GO ?= go

.PHONY: build test

build:
	CGO_ENABLED=0 $(GO) build -o bin/ ./...

test: build
	WEBINDEX_BIN=$(CURDIR)/bin $(GO) test $(TESTFLAGS) ./...
