package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/text/dsml"
	"github.com/moderatord/moderatord/internal/text/read"
)

// Stream checks a reply while it is being written. It is for one goroutine.
//
// Its watchers only decide how much text is safe to show. The decision comes
// from one ordinary check at the end, so it cannot differ from CheckOutput's.
type Stream struct {
	engine  *Engine
	message decision.Message
	reply   strings.Builder
	// parser is nil where no rule takes markup out.
	parser *dsml.Parser
	// reader holds the prose, which is what the rules see.
	reader *read.Reader
	// levels has nil for each reading that has not yet differed from the plain one.
	levels [verbatim]*watchedReading

	redactions redactionQueue
	writer     *read.Writer
	// restorer is nil where there are no pseudonyms.
	restorer *restorer
	// queued is the offset in the prose up to which the writer has all redactions.
	queued int
	shown  strings.Builder

	holding, halted bool
	// acted is the hit that halted the reply or else the first that was shown masked, if its rule is set.
	acted hit
}

type watchedReading struct {
	subject  *detect.Subject
	watchers []sourceWatcher
}

type sourceWatcher struct {
	advance detect.Watcher
	source  *source
}

// holdsWholeReply reports whether nothing may be shown before the rule has seen everything.
func (r *rule) holdsWholeReply() bool {
	if !r.acts() || !r.Covers(decision.StageOutput) {
		return false
	}
	switch {
	case r.Judge != nil, r.Matcher == ruleset.MatcherRequire:
		return true
	case r.Matcher == ruleset.MatcherSimilar:
		return !detect.UnlessRedacting(r.Rule)
	case r.Matcher == ruleset.MatcherBuiltin:
		return r.builtin.Streams == nil || !r.builtin.Streams(r.Rule)
	}
	return false
}

// Stream starts the check of a reply. The message gives everything but the text.
func (e *Engine) Stream(m decision.Message) *Stream {
	m.Stage = decision.StageOutput
	s := &Stream{engine: e, message: m, reader: read.NewStream()}
	s.writer, s.restorer = s.reader.Writer(), e.newRestorer(&m, read.NewStream)
	if e.set.Mode == ruleset.ModeEnforce && e.stripsMarkup() {
		s.parser = new(dsml.Parser)
	}
	s.holding = !e.skips(&m) && slices.ContainsFunc(e.rules, (*rule).holdsWholeReply)
	return s
}

func (s *Stream) watch(level read.Level) *watchedReading {
	w := &watchedReading{subject: detect.NewSubject("", decision.StageOutput)}
	w.subject.SystemPrompt, w.subject.IsSyntax = s.message.SystemPrompt, s.reader.At(level).IsSyntax
	for _, src := range s.engine.sources[decision.StageOutput] {
		if src.acts && src.readsAt(level) && !s.engine.skips(&s.message) {
			w.watchers = append(w.watchers, sourceWatcher{detect.AsStreamer(src.detector).Watch(w.subject), src})
		}
	}
	return w
}

// Text returns the reply so far, as it was written.
func (s *Stream) Text() string { return s.reply.String() }

// Write adds a piece of valid UTF-8, and returns the text that is now safe to
// show. Once it reports halted, the reply will be replaced and nothing follows.
func (s *Stream) Write(piece string) (release string, halted bool) {
	s.reply.WriteString(piece)
	if s.halted {
		return "", true
	}
	if s.parser != nil {
		piece = s.parser.Write(piece)
		at := slices.IndexFunc(s.engine.markupRules, func(r *rule) bool { return hit{rule: r}.replaces() })
		if removed := s.parser.Removed(); at >= 0 && len(removed) > 0 {
			s.halted = true
			s.acted = hit{detect.Hit{Start: removed[0].Start, End: removed[0].End, Label: markupLabel}, s.engine.markupRules[at]}
		}
	}
	s.reader.Write(piece)
	undecided := len(s.reader.Typed())
	for level := range verbatim {
		if isNew(s.reader, level) {
			undecided = min(undecided, s.advance(level))
		}
	}
	if s.halted || s.holding {
		return "", s.halted
	}
	hits, end := s.redactions.takeBefore(undecided)
	if len(hits) > 0 && s.acted.rule == nil {
		s.acted = hits[0]
	}
	for _, h := range merge(hits) {
		s.writer.Add(read.Mask{Start: h.Start, End: h.End, StandIn: h.placeholder})
	}
	s.queued = max(s.queued, end)
	release = s.writer.Flush(s.queued)
	if s.restorer != nil {
		release = s.restorer.write(release)
	}
	s.shown.WriteString(release)
	return release, false
}

// advance runs the watchers of one reading, and returns where in the prose the
// text starts that they have not decided.
func (s *Stream) advance(level read.Level) int {
	if s.levels[level] == nil {
		s.levels[level] = s.watch(level)
	}
	reading, subject := s.reader.At(level), s.levels[level].subject
	subject.Append(reading.Text[len(subject.Text.Raw()):])
	undecided := len(reading.Text)
	for _, w := range s.levels[level].watchers {
		hits, from := w.advance()
		undecided = min(undecided, from)
		for _, found := range hits {
			found.Start, found.End = reading.Span(found.Start, found.End)
			switch h := (hit{found, w.source.owner(found)}); {
			case h.rule == nil, subject.Budget.Exhausted():
			case h.replaces():
				s.halted, s.acted = true, h
			case h.redacts() && h.Start >= s.queued: // a reading that is new finds the earlier hits again
				s.redactions.add(h)
			}
		}
	}
	// Without a budget the watchers see nothing, and the last check decides.
	s.holding = s.holding || subject.Budget.Exhausted()
	return reading.Origin(undecided)
}

// HasActed reports whether Write has halted, or has released something masked.
func (s *Stream) HasActed() bool { return s.acted.rule != nil }

// Acted describes that for a record, with one finding. It has no excerpt, since
// the reply so far may end in half of a secret, which nothing would mask.
func (s *Stream) Acted() decision.Decision {
	m, h := decision.Message{Stage: s.message.Stage, Text: s.Text()}, s.acted
	if s.parser != nil && !h.rule.builtin.Markup {
		h.Start, h.End = dsml.Offsets(s.parser.Removed()).Span(h.Start, h.End)
	}
	finding := s.engine.newEvaluation(&m).finding(h, &codePoints{text: m.Text})
	d := decision.Decision{Verdict: decision.VerdictRewrite, RuleSet: s.engine.name, Revision: s.engine.revision, Bases: s.engine.bases}
	if finding.Action == decision.ActionBlock {
		d.Verdict = decision.VerdictBlock
	}
	d.Findings = append(d.Findings, finding)
	return d
}

// Close decides the whole reply, and returns the rest of the text to show. That
// is empty if the decision replaces the reply.
func (s *Stream) Close(ctx context.Context) (rest string, d decision.Decision, err error) {
	s.message.Text = s.reply.String()
	d, err = s.engine.Check(ctx, s.message)
	if err != nil || d.Replaced {
		return "", d, err
	}
	rest, continues := strings.CutPrefix(d.Text, s.shown.String())
	if !continues {
		return "", decision.Decision{}, errors.New("the streamed text differs from the checked one")
	}
	return rest, d, nil
}
