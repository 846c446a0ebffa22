// Package secrets finds API keys, tokens, private keys and passwords.
//
// A secret is known by its vendor's format, by its name, or by its place in a
// URL or a command. A hit spans only the value, and only a literal: a variable
// or a call is code. A random string with no such sign is not found, as it
// looks just like a hash.
package secrets

import (
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/text/fold"
)

var (
	passwordLabel      = newLabel("password", passwordFound)
	tokenLabel         = newLabel("labelled key or token", tokenFound)
	authorizationLabel = newLabel("authorization header", tokenFound)
	bearerLabel        = newLabel("bearer token", tokenFound)
	basicLabel         = newLabel("basic credentials", passwordFound)
	cookieLabel        = newLabel("session cookie", tokenFound)
	urlLabel           = newLabel("password in a URL", passwordFound)
	connectionLabel    = newLabel("password in a connection string", passwordFound)
	commandLabel       = newLabel("password in a command", passwordFound)
	pairedLabel        = newLabel("secret beside its access key", tokenFound)
	privateKeyLabel    = newLabel("private key", privateKeyFound)
	puttyLabel         = newLabel("PuTTY private key", privateKeyFound)
)

var (
	passwordFound   = i18n.Define("CREDENTIAL_PASSWORD", "looks like a credential ({kind})", "疑似密码")
	tokenFound      = i18n.Define("CREDENTIAL_TOKEN", "looks like a credential ({kind})", "疑似密钥或令牌")
	privateKeyFound = i18n.Define("CREDENTIAL_PRIVATE_KEY", "looks like a credential ({kind})", "疑似私钥")
	vendorKeyFound  = i18n.Define("CREDENTIAL", "looks like a credential ({kind})", "疑似密钥（{kind}）")
)

func newLabel(entry string, reason i18n.Template) *detect.Label {
	return &detect.Label{Entry: entry, Category: "secret", Reason: reason.With(entry), Placeholder: "[SECRET]"}
}

var shared detect.Streamer = detect.ByVariable{Streamer: detector{}}

// New returns the detector.
func New() detect.Streamer { return shared }

type detector struct{}

// Find implements detect.Detector.
func (detector) Find(subject *detect.Subject) []detect.Hit {
	s := scanners.Get().(*scanner)
	s.use(subject)
	s.scan(len(s.text), true)
	hits := s.hits
	*s = scanner{}
	scanners.Put(s)
	return hits
}

// Watch implements detect.Streamer.
func (detector) Watch(subject *detect.Subject) detect.Watcher {
	var s scanner
	// lastChunk is where the text's last chunk starts, which may still grow.
	// retryAt is the size of text at which an unfinished read is tried again.
	var lastChunk, retryAt, undecided int
	return func() (hits []detect.Hit, _ int) {
		seen := len(s.text)
		s.use(subject)
		if start := seen + chunkStart(s.text[seen:]); start > seen {
			lastChunk = start
		}
		if len(s.text) >= retryAt {
			undecided = lastChunk
			if from, finished := s.scan(lastChunk, false); !finished {
				undecided = min(lastChunk, max(0, from-maxLookback))
				undecided += chunkStart(s.text[undecided:from])
				// Waiting for an eighth more text keeps the rereading linear.
				retryAt = len(s.text) + (len(s.text)-from)/8
			}
		}
		hits, s.hits = s.hits, nil
		return hits, s.view.Origin(undecided)
	}
}

// chunkStart returns where the last chunk of text starts. A chunk is a run of
// printable ASCII without quotes, and no hit starts before its anchor's chunk.
func chunkStart(text string) int { return len(text) - chunkBytes.Suffix(text, len(text)) }

func (s *scanner) use(subject *detect.Subject) {
	s.view, s.raw, s.budget = subject.Text.View(fold.Normalized), subject.Text.Raw(), subject.Budget
	s.text, s.isSyntax = s.view.Text, subject.IsSyntax
}
