package spool

// On JetStream, a spool named N has four stores:
//
//	N-files     a work queue with a message for each file, on N.files.KIND.STAMP. It names the
//	            file's object, and publishing it is what publishes the file. Workers take jobs
//	            and dumps from the consumers "retr" and "warc".
//	N-objects   an object store with the files' bytes, under names that are never reused
//	N-locks     a key-value store whose keys expire unless renewed: claims and leases
//	N-board     a key-value store whose keys expire after a week: progress, workers, tries,
//	            failures, and the rest that each server is owed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"webindex/pkg/codec"
	"webindex/pkg/home"
)

// Broker is the spool on NATS JetStream.
type Broker struct {
	notices
	settings home.Spool
	servers  string
	conn     *nats.Conn
	js       jetstream.JetStream
	objects  jetstream.ObjectStore
	locks    jetstream.KeyValue
	records  jetstream.KeyValue
	queues   map[Kind]jetstream.Consumer
	lockTime time.Duration // as the broker has it, which the first process to come chose
	jobs     sync.Map      // the *brokerLock of each job that this process has claimed, by its Stamp
	looked   sync.Map      // when the files of each Kind were last searched for overlooked ones
}

const (
	// patience is how long an operation outlasts a broker that does not answer; an election takes up to ten seconds.
	patience  = time.Minute
	boardTime = 7 * 24 * time.Hour
)

// OpenBroker connects to the home's NATS servers, and makes the stores on first use.
func OpenBroker(ctx context.Context, h *home.Home) (*Broker, error) {
	b := &Broker{settings: h.Settings.Spool}
	b.notices = notices{b}
	var err error
	if b.servers, err = b.settings.Servers(); err != nil {
		return nil, err
	}
	if err := b.connect(h); err != nil {
		return nil, err
	}
	if b.js, err = jetstream.New(b.conn); err == nil {
		err = b.retry(ctx, b.setUp)
	}
	if errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
		err = fmt.Errorf("the broker at %s has no JetStream for this account; start nats-server with -js", b.servers)
	}
	if err != nil {
		b.conn.Close()
		return nil, err
	}
	return b, nil
}

func (b *Broker) connect(h *home.Home) (err error) {
	s := &b.settings
	options := []nats.Option{
		nats.Name("webindex"), nats.MaxReconnects(-1), nats.ReconnectWait(500 * time.Millisecond),
		nats.PingInterval(5 * time.Second), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),
		nats.ReconnectBufSize(-1), // a request sent long after it was given up could undo a later one
	}
	if s.Credentials != "" {
		options = append(options, nats.UserCredentials(h.Path(s.Credentials)))
	}
	if s.CA != "" {
		options = append(options, nats.RootCAs(h.Path(s.CA)))
	}
	if s.Certificate != "" {
		options = append(options, nats.ClientCert(h.Path(s.Certificate), h.Path(s.Key)))
	}
	b.conn, err = nats.Connect(s.URL, options...)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, nats.ErrAuthorization):
		return fmt.Errorf("the broker at %s refused the credentials; check spool.url and spool.credentials", b.servers)
	case errors.Is(err, nats.ErrNoServers) || isNetworkFault(err):
		return fmt.Errorf("%w at %s; start nats-server, or correct spool.url", ErrUnreachable, b.servers)
	}
	return fmt.Errorf("cannot connect to the broker at %s: %w; check the table [spool]", b.servers, err)
}

func (b *Broker) store(role string) string { return b.settings.Name + "-" + role }

func (b *Broker) setUp(ctx context.Context) error {
	replicas := b.settings.Replicas
	if replicas == 0 && b.conn.ConnectedClusterName() != "" {
		replicas = 3
	}
	replicas = cmp.Or(replicas, 1)
	version := map[string]string{"webindex-version": fmt.Sprint(FormatVersion)}
	files, err := b.provide(ctx, b.store("files"), func() error {
		_, err := b.js.CreateStream(ctx, jetstream.StreamConfig{
			Name: b.store("files"), Subjects: []string{b.settings.Name + ".files.>"}, Metadata: version,
			Retention: jetstream.WorkQueuePolicy, MaxMsgsPerSubject: 1, Replicas: replicas,
		})
		return err
	})
	if err != nil {
		return err
	}
	var found uint64
	_, _ = fmt.Sscan(files.Metadata["webindex-version"], &found)
	if err := codec.CheckVersion(found, FormatVersion); err != nil {
		return fmt.Errorf("the spool at %s: %w", b.servers, err)
	}
	if _, err = b.provide(ctx, "OBJ_"+b.store("objects"), func() error {
		_, err := b.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: b.store("objects"), Replicas: replicas})
		return err
	}); err != nil {
		return err
	}
	if b.objects, err = b.js.ObjectStore(ctx, b.store("objects")); err != nil {
		return err
	}
	if b.locks, b.lockTime, err = b.bucket(ctx, "locks", b.settings.LeaseTime.Std(), replicas); err != nil {
		return err
	}
	if b.records, _, err = b.bucket(ctx, "board", boardTime, replicas); err != nil {
		return err
	}
	b.queues = map[Kind]jetstream.Consumer{}
	for _, kind := range []Kind{Job, Dump} {
		b.queues[kind], err = b.js.CreateOrUpdateConsumer(ctx, b.store("files"), jetstream.ConsumerConfig{
			Durable: string(kind), FilterSubject: b.subjects(kind), AckPolicy: jetstream.AckExplicitPolicy, AckWait: b.lockTime, MaxAckPending: -1,
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *Broker) bucket(ctx context.Context, role string, ttl time.Duration, replicas int) (jetstream.KeyValue, time.Duration, error) {
	config, err := b.provide(ctx, "KV_"+b.store(role), func() error {
		_, err := b.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: b.store(role), TTL: ttl, Replicas: replicas})
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	kv, err := b.js.KeyValue(ctx, b.store(role))
	return kv, config.MaxAge, err
}

// provide makes a store unless it exists. It turns direct reads off, which a lagging replica might answer.
func (b *Broker) provide(ctx context.Context, stream string, create func() error) (jetstream.StreamConfig, error) {
	found, err := b.js.Stream(ctx, stream)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		createErr := create() // fails if another process came first
		if found, err = b.js.Stream(ctx, stream); err != nil {
			err = cmp.Or(createErr, err)
		}
	}
	if err != nil {
		return jetstream.StreamConfig{}, err
	}
	config := found.CachedInfo().Config
	if config.AllowDirect {
		config.AllowDirect = false
		_, err = b.js.UpdateStream(ctx, config)
	}
	return config, err
}

// subjects matches the files of a kind.
func (b *Broker) subjects(kind Kind) string {
	return fmt.Sprintf("%s.files.%s.*", b.settings.Name, kind)
}

func (b *Broker) subject(name Name) string {
	stamp, _, _ := strings.Cut(name.String(), ".")
	return strings.TrimSuffix(b.subjects(name.Kind), "*") + stamp
}

func nameOfSubject(subject string, kind Kind) (Name, bool) {
	return ParseName(subject[strings.LastIndexByte(subject, '.')+1:] + "." + string(kind))
}

// Close implements Spool.
func (b *Broker) Close() error {
	_ = b.conn.FlushTimeout(time.Second)
	b.conn.Close()
	return nil
}
