package redis

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// errURL replaces the parsers' errors. They quote what they cannot read,
// which is part of the password whenever that holds a delimiter.
var errURL = errors.New("the Redis URL is not valid: write redis://[USER:PASSWORD@]HOST[:PORT][/DB][?OPTION=VALUE], " +
	"check the options' names, and percent-encode any of @ : / ? # & % in the password")

// target is a parsed URL.
type target struct {
	connect     func() goredis.UniversalClient
	prefix      string
	description string
	// tls is the client's own configuration, or nil.
	tls *tls.Config
}

func parseURL(raw string) (target, error) {
	// A URL read from a secret file often ends in a line break.
	u, err := url.Parse(strings.TrimSpace(raw))
	if err != nil || u.Opaque != "" || u.Fragment != "" {
		return target{}, errURL
	}
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return target{}, errURL
	}
	take := func(option string) string {
		defer query.Del(option)
		return query.Get(option)
	}
	prefix, caFile, certFile, keyFile := take("prefix"), take("ca_file"), take("cert_file"), take("key_file")
	if strings.ContainsAny(prefix, "{}") {
		return target{}, errors.New("the Redis URL's prefix may not hold { or }")
	}
	if slices.ContainsFunc([]string{"read_only", "replica_only", "route_by_latency", "route_randomly"}, query.Has) {
		return target{}, errors.New("the Redis URL asks to read from replicas, which lag; remove that option")
	}
	scheme, topology, _ := strings.Cut(u.Scheme, "+")
	if topology == "" && query.Has("master_name") {
		topology = "sentinel"
	}
	parse, known := map[string]func(string) (target, error){"": standalone, "sentinel": sentinel, "cluster": cluster}[topology]
	if !known || (scheme != "redis" && scheme != "rediss") {
		return target{},
			errors.New("the store's URL must start with redis://, redis+sentinel:// or redis+cluster://, or with rediss in place of redis for TLS")
	}
	if topology == "cluster" && !slices.Contains([]string{"", "/", "/0"}, u.Path) {
		return target{}, errors.New("a Redis Cluster has only database 0; remove the URL's path, and percent-encode any / in the password")
	}
	u.Scheme, u.RawQuery = scheme, query.Encode()
	t, err := parse(u.String())
	if err != nil {
		return target{}, err
	}
	t.prefix = cmp.Or(prefix, "moderatord") + ":"
	if t.tls != nil {
		t.description += ", over TLS"
	}
	return t, loadCertificates(t.tls, caFile, certFile, keyFile)
}

func loadCertificates(config *tls.Config, caFile, certFile, keyFile string) error {
	if config == nil && caFile+certFile+keyFile != "" {
		return errors.New("the Redis URL names a certificate but does not ask for TLS; start it with rediss")
	}
	if caFile != "" {
		certificates, err := os.ReadFile(caFile)
		if err != nil {
			return fmt.Errorf("the Redis URL's ca_file: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(strings.TrimPrefix(string(certificates), "\uFEFF"))) {
			return fmt.Errorf("the Redis URL's ca_file: %s holds no PEM certificate", caFile)
		}
	}
	if certFile+keyFile == "" {
		return nil
	}
	// Each handshake reads the pair anew, so a renewal needs no restart.
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		pair, err := tls.LoadX509KeyPair(certFile, keyFile)
		if err != nil {
			return nil, fmt.Errorf("the Redis URL's cert_file and key_file: %w", err)
		}
		return &pair, nil
	}
	_, err := config.GetClientCertificate(nil)
	return err
}

// In all three topologies, socket I/O obeys the context, and a dial is tried
// once: commands are retried anyway, and callers should soon hear of an outage.

func standalone(raw string) (target, error) {
	opts, err := goredis.ParseURL(raw)
	if err != nil {
		return target{}, errURL
	}
	opts.ContextTimeoutEnabled, opts.DialerRetries = true, cmp.Or(opts.DialerRetries, 1)
	opts.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return target{
		connect:     func() goredis.UniversalClient { return goredis.NewClient(opts) },
		description: fmt.Sprintf("Redis at %s, database %d", opts.Addr, opts.DB),
		tls:         opts.TLSConfig,
	}, nil
}

func sentinel(raw string) (target, error) {
	opts, err := goredis.ParseFailoverURL(raw)
	if err != nil {
		return target{}, errURL
	}
	if opts.MasterName == "" {
		return target{}, errors.New("the Sentinel URL needs ?master_name=NAME")
	}
	opts.ContextTimeoutEnabled, opts.DialerRetries = true, cmp.Or(opts.DialerRetries, 1)
	opts.Dialer = nodeDialer(opts.TLSConfig, opts.DialTimeout, opts.SentinelAddrs)
	return target{
		connect:     func() goredis.UniversalClient { return goredis.NewFailoverClient(opts) },
		description: fmt.Sprintf("Redis %q through Sentinel at %s, database %d", opts.MasterName, strings.Join(opts.SentinelAddrs, " "), opts.DB),
		tls:         opts.TLSConfig,
	}, nil
}

func cluster(raw string) (target, error) {
	opts, err := goredis.ParseClusterURL(raw)
	if err != nil {
		return target{}, errURL
	}
	opts.ContextTimeoutEnabled, opts.DialerRetries = true, cmp.Or(opts.DialerRetries, 1)
	opts.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	opts.Dialer = nodeDialer(opts.TLSConfig, opts.DialTimeout, opts.Addrs)
	opts.ClusterStateReloadInterval = topologyMaxAge
	return target{
		connect: func() goredis.UniversalClient {
			client := goredis.NewClusterClient(opts)
			client.OnNewNode(func(node *goredis.Client) { node.AddHook(topologyHook{}) })
			return client
		},
		description: "Redis Cluster at " + strings.Join(opts.Addrs, " "),
		tls:         opts.TLSConfig,
	}, nil
}
