// Package origin answers: which server is this, and did it really say so?
// It holds a server's key, and the revisions of sites that the key signs.
package origin

import (
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base32"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"webindex/pkg/codec"
	"webindex/pkg/disk"
	"webindex/pkg/home"
)

// KeyFile is the private key's name in etc/: Ed25519, as PKCS #8 in PEM.
const KeyFile = "exchange.key"

// ID is a server's fingerprint: the SHA-256 of its public key.
type ID [sha256.Size]byte

var idEncoding = base32.StdEncoding.WithPadding(base32.NoPadding)

// IDOf gives a public key's fingerprint.
func IDOf(public ed25519.PublicKey) ID { return sha256.Sum256(public) }

func (id ID) String() string { return strings.ToLower(idEncoding.EncodeToString(id[:])) }

// ParseID reads a fingerprint in either case, also where a mail has broken it over lines.
func ParseID(typed string) (id ID, err error) {
	data, err := idEncoding.DecodeString(strings.ToUpper(strings.Join(strings.Fields(typed), "")))
	if err != nil || len(data) != len(id) {
		// What was typed is not repeated: it may be a private key, pasted by mistake.
		return id, errors.New("that is not a server's id; give the 52 letters and digits that `exchange id` prints on the other server")
	}
	return ID(data), nil
}

// MarshalText writes the fingerprint as String does.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (id *ID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseID(string(text))
	return err
}

// Key is a server's key pair. The private half lies behind a function, so that no log or dump of a value can show it.
type Key struct {
	ID      ID
	private func() ed25519.PrivateKey
}

// NewKey makes the key pair of a seed of 32 bytes.
func NewKey(seed []byte) Key {
	private := ed25519.NewKeyFromSeed(seed)
	return Key{IDOf(ed25519.PublicKey(private[ed25519.SeedSize:])), func() ed25519.PrivateKey { return private }}
}

// Signer is the key as TLS takes it.
func (k Key) Signer() crypto.Signer { return k.private() }

// LoadKey reads the home's key, and makes it on first use. It takes away any access that others have to the file.
func LoadKey(h *home.Home) (Key, error) {
	path := h.Etc(KeyFile)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = createKey(path)
	} else if err == nil && info.Mode().Perm()&0o077 != 0 {
		err = os.Chmod(path, info.Mode().Perm()&0o700)
	}
	if err != nil {
		return Key{}, fmt.Errorf("cannot set up this server's key: %w", err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return Key{}, fmt.Errorf("cannot read this server's key: %w", err)
	}
	if block, _ := pem.Decode(data); block != nil {
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		if private, ok := parsed.(ed25519.PrivateKey); ok {
			return NewKey(private.Seed()), nil
		}
	}
	return Key{}, fmt.Errorf("%s is %w; restore it from a backup, or delete it and give every peer the new id", path, codec.ErrCorrupt)
}

// createKey links the finished file into place, so that of two first users both end up with one key.
func createKey(path string) error {
	_, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return err
	}
	der, err := x509.MarshalPKCS8PrivateKey(private)
	if err != nil {
		return err
	}
	folder := filepath.Dir(path)
	if err := disk.MakeFolder(disk.OS, folder); err != nil {
		return err
	}
	file, err := os.CreateTemp(folder, "."+KeyFile+".*.tmp") // readable by its owner only
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(pem.Encode(file, &pem.Block{Type: "PRIVATE KEY", Bytes: der}), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Link(file.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return disk.SyncFolder(disk.OS, folder)
}
