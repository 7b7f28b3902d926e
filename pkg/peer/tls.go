package peer

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"math/big"
	"time"

	"webindex/pkg/peer/origin"
)

// protocolName is the protocol's version, as ALPN agrees on it.
const protocolName = "webindex-exchange/1"

// tlsConfig serves both sides. A certificate is only a wrapper for the key; use the result through pinned.
func tlsConfig(key origin.Key) (*tls.Config, error) {
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotBefore: time.Unix(0, 0), NotAfter: time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Signer().Public(), key.Signer())
	return &tls.Config{
		MinVersion: tls.VersionTLS13, NextProtos: []string{protocolName}, SessionTicketsDisabled: true,
		Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key.Signer()}},
		ClientAuth:   tls.RequireAnyClientCert, InsecureSkipVerify: true,
	}, err
}

// pinned gives a configuration that lets admit decide on the other side's key.
func pinned(config *tls.Config, admit func(origin.ID) error) *tls.Config {
	config = config.Clone()
	config.VerifyConnection = func(state tls.ConnectionState) error {
		public, ok := state.PeerCertificates[0].PublicKey.(ed25519.PublicKey)
		if !ok || state.NegotiatedProtocol != protocolName {
			return errors.New("it is not a webindex server")
		}
		return admit(origin.IDOf(public))
	}
	return config
}
