package fetch

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"syscall"
	"time"
)

// Local is a fault of this machine or its proxy. It says nothing about the site, and is never recorded as the site's.
type Local struct{ error }

func (l Local) Unwrap() error { return l.error }

// Paused says that the server has asked to be left alone for longer than a crawl waits.
type Paused struct{ Until time.Time }

func (p Paused) Error() string {
	return "the server asked for a pause until " + p.Until.UTC().Format("2006-01-02 15:04 UTC")
}

// The errors that callers tell apart.
var (
	ErrTooLarge = errors.New("it is larger than the limit")
	ErrPrivate  = errors.New("a private address")
)

var (
	errStale       = errors.New("the server closed the connection without an answer")
	errLost        = errors.New("the server's lease was lost")
	errLongHeaders = fmt.Errorf("its headers are larger than %d KB", maxHeaders>>10)
	errSurplus     = errors.New("the server sent more than the Content-Length that it stated")
)

// dialError is a failure to reach one of a host's addresses.
type dialError struct{ error }

func (d dialError) Unwrap() error { return d.error }

// asLocal marks a shortage on this machine. The resolver and the certificate
// store hide that they ran out of file handles, so it tries for one itself.
func asLocal(err error) error {
	for _, shortage := range []syscall.Errno{syscall.EMFILE, syscall.ENFILE, syscall.ENOBUFS, syscall.ENOMEM} {
		if errors.Is(err, shortage) {
			return Local{err}
		}
		if lookup, ok := errors.AsType[*net.DNSError](err); ok && strings.HasSuffix(lookup.Err, shortage.Error()) {
			return Local{fmt.Errorf("looking up %s: %w", lookup.Name, shortage)}
		}
	}
	if errors.As(err, new(x509.SystemRootsError)) {
		return Local{err}
	}
	file, openErr := os.Open(os.DevNull)
	if openErr == nil {
		_ = file.Close()
	} else if errors.Is(openErr, syscall.EMFILE) || errors.Is(openErr, syscall.ENFILE) {
		return Local{openErr}
	}
	return err
}

// explain puts a failure in plain words that stay the same from one crawl to the next.
func explain(err error, request *Request) error {
	if errors.As(err, new(Local)) || errors.As(err, new(Paused)) || errors.Is(err, ErrTooLarge) || errors.Is(err, ErrPrivate) {
		return err
	}
	if err = asLocal(err); errors.As(err, new(Local)) {
		return err
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		if lookup.IsNotFound {
			return fmt.Errorf("DNS knows no host %s", lookup.Name)
		}
		return fmt.Errorf("DNS gave no answer for %s", lookup.Name)
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return fmt.Errorf("no whole answer came within the timeout of %s", request.Settings.Timeout)
	}
	if errors.As(err, new(x509.UnknownAuthorityError)) {
		return errors.New("its TLS certificate is from an unknown authority (for a private one, set crawl.ca-file)")
	}
	if errors.As(err, new(tls.RecordHeaderError)) {
		return errors.New("the server does not speak https on that port")
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errors.New(errno.Error())
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errors.New("the answer was cut short")
	}
	return fmt.Errorf("%.200s", strings.ToValidUTF8(err.Error(), "\ufffd"))
}
