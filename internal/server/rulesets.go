package server

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/timestamppb"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/catalog"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/store"
)

type ruleSetService struct {
	moderatorv1.UnimplementedRuleSetServiceServer
	catalog *catalog.Catalog
}

// checkName comes before every use of a name, so no other error can tell of a rule set that the caller may not see.
func checkName(ctx context.Context, field, name string) error {
	if err := checkID(field, name); err != nil {
		return err
	}
	if err := ruleset.CheckName(name); err != nil {
		r := refuse(codes.InvalidArgument, reasonInvalidArgument, "%s: %v", field, err)
		r.metadata = i18n.Of(err).Metadata()
		return r
	}
	return access.From(ctx).MayUse(name)
}

// newEdit begins every change to a rule set.
func newEdit(ctx context.Context, name, etag string) (catalog.Edit, error) {
	caller := access.From(ctx)
	edit := catalog.Edit{Name: name, Etag: etag, Author: caller.Name, Sees: caller.Sees}
	return edit, cmp.Or(checkName(ctx, "name", name), checkID("etag", etag))
}

func (s ruleSetService) PutRuleSet(ctx context.Context, request *moderatorv1.PutRuleSetRequest) (*moderatorv1.PutRuleSetResponse, error) {
	src := ruleset.Source{Text: request.GetSource(), Files: request.GetFiles()}
	name := request.GetName()
	if name == "" {
		name = ruleset.NameOf(src)
		if name == "" {
			return nil, invalidArgument("name is empty, and no name key can be read from the source; give one of them")
		}
	}
	edit, err := newEdit(ctx, name, request.GetEtag())
	if err != nil {
		return nil, err
	}
	put := s.catalog.Publish
	if request.GetValidateOnly() {
		put = s.catalog.Validate
	}
	published, err := put(ctx, edit, src)
	if err != nil {
		return nil, storeError{err}
	}
	notes := published.Notes.Texts()
	return &moderatorv1.PutRuleSetResponse{
		RuleSet: summaryToProto(s.catalog.Summarize(published.Change)), Unsaved: published.Unsaved,
		Notes: i18n.Strings(notes), NoteExplanations: convertAll(notes, textToProto),
	}, nil
}

func (s ruleSetService) RollbackRuleSet(
	ctx context.Context, request *moderatorv1.RollbackRuleSetRequest,
) (*moderatorv1.RollbackRuleSetResponse, error) {
	edit, err := newEdit(ctx, request.GetName(), request.GetEtag())
	if err := cmp.Or(err, checkID("revision", request.GetRevision())); err != nil {
		return nil, err
	}
	published, err := s.catalog.Rollback(ctx, edit, request.GetRevision())
	if err != nil {
		return nil, storeError{err}
	}
	return &moderatorv1.RollbackRuleSetResponse{
		RuleSet: summaryToProto(s.catalog.Summarize(published.Change)), Unsaved: published.Unsaved,
	}, nil
}

func (s ruleSetService) DeleteRuleSet(
	ctx context.Context, request *moderatorv1.DeleteRuleSetRequest,
) (*moderatorv1.DeleteRuleSetResponse, error) {
	edit, err := newEdit(ctx, request.GetName(), request.GetEtag())
	if err != nil {
		return nil, err
	}
	deleted, err := s.catalog.Delete(ctx, edit)
	if err != nil {
		return nil, storeError{err}
	}
	return &moderatorv1.DeleteRuleSetResponse{Unsaved: deleted.Unsaved}, nil
}

const defaultKeep = 10

func (s ruleSetService) PruneRuleSet(
	ctx context.Context, request *moderatorv1.PruneRuleSetRequest,
) (*moderatorv1.PruneRuleSetResponse, error) {
	if err := checkName(ctx, "name", request.GetName()); err != nil {
		return nil, err
	}
	if request.GetKeep() < 0 {
		return nil, invalidArgument("keep is %d; give the number of history entries that should stay", request.GetKeep())
	}
	removed, err := s.catalog.Prune(ctx, request.GetName(), int(cmp.Or(request.GetKeep(), defaultKeep)), access.From(ctx).Name)
	if err != nil {
		return nil, storeError{err}
	}
	return &moderatorv1.PruneRuleSetResponse{Removed: int32(removed)}, nil
}

func (s ruleSetService) GetRuleSet(ctx context.Context, request *moderatorv1.GetRuleSetRequest) (*moderatorv1.GetRuleSetResponse, error) {
	if err := cmp.Or(checkName(ctx, "name", request.GetName()), checkID("revision", request.GetRevision())); err != nil {
		return nil, err
	}
	found, err := s.catalog.Get(ctx, request.GetName(), request.GetRevision())
	if err != nil {
		return nil, storeError{err}
	}
	set := summaryToProto(found.Summary)
	set.Source, set.Files = found.Source.Text, found.Source.Files
	return &moderatorv1.GetRuleSetResponse{RuleSet: set}, nil
}

func (s ruleSetService) ListRuleSets(
	ctx context.Context, request *moderatorv1.ListRuleSetsRequest,
) (*moderatorv1.ListRuleSetsResponse, error) {
	list, read := "rule-sets", s.catalog.List
	if request.GetDeleted() {
		list, read = "deleted-rule-sets", s.catalog.ListDeleted
	}
	size, sizeErr := pageSize(request.GetPageSize())
	from, tokenErr := readPageToken(list, request.GetPageToken())
	if err := cmp.Or(sizeErr, tokenErr); err != nil {
		return nil, err
	}
	sets, err := read(ctx)
	if err != nil {
		return nil, storeError{err}
	}
	caller := access.From(ctx)
	sets = slices.DeleteFunc(sets, func(set catalog.Summary) bool { return set.Name < from || !caller.Sees(set.Name) })
	response := &moderatorv1.ListRuleSetsResponse{}
	if len(sets) > size {
		sets, response.NextPageToken = sets[:size], pageToken(list, sets[size].Name)
	}
	response.RuleSets = convertAll(sets, summaryToProto)
	return response, nil
}

func (s ruleSetService) ListRevisions(
	ctx context.Context, request *moderatorv1.ListRevisionsRequest,
) (*moderatorv1.ListRevisionsResponse, error) {
	list := "revisions/" + request.GetName()
	size, sizeErr := pageSize(request.GetPageSize())
	place, tokenErr := readPageToken(list, request.GetPageToken())
	if err := cmp.Or(checkName(ctx, "name", request.GetName()), sizeErr, tokenErr); err != nil {
		return nil, err
	}
	before, err := strconv.ParseUint(cmp.Or(place, "0"), 10, 63)
	if err != nil {
		return nil, errPageToken
	}
	changes, next, err := s.catalog.History(ctx, request.GetName(), int64(before), size)
	if err != nil {
		return nil, storeError{err}
	}
	response := &moderatorv1.ListRevisionsResponse{Revisions: convertAll(changes, changeToProto)}
	if next != 0 {
		response.NextPageToken = pageToken(list, strconv.FormatInt(next, 10))
	}
	return response, nil
}

func summaryToProto(s catalog.Summary) *moderatorv1.RuleSet {
	return &moderatorv1.RuleSet{
		Name: s.Name, Revision: s.Revision, Etag: s.Token, Sequence: s.Sequence, Author: s.Author, Builtin: s.Builtin,
		RestoredSequence: s.RollbackTo, Extends: s.Extends, UpdateTime: optionalTime(s.Time),
	}
}

func changeToProto(c store.Change) *moderatorv1.Revision {
	return &moderatorv1.Revision{
		Sequence: c.Sequence, Revision: c.Revision, Etag: c.Token, Author: c.Author, CreateTime: timestamppb.New(c.Time), Kind: string(c.Kind),
		RestoredSequence: c.RollbackTo, Diff: diffToProto(c.Diff),
	}
}

func diffToProto(d *store.Diff) *moderatorv1.RuleSetDiff {
	if d == nil {
		return nil
	}
	rules := convertAll(d.Rules, func(r store.RuleDiff) *moderatorv1.RuleDiff {
		return &moderatorv1.RuleDiff{
			RuleId: r.ID, Kind: string(r.Kind), SettingsChanged: r.SettingsChanged,
			AddedCount: int32(r.Added.Count), AddedSamples: r.Added.Samples,
			RemovedCount: int32(r.Removed.Count), RemovedSamples: r.Removed.Samples,
		}
	})
	return &moderatorv1.RuleSetDiff{
		Rules: rules, RulesOmitted: int32(d.RulesOmitted), Mode: d.Mode, SettingsChanged: d.SettingsChanged, Reordered: d.Reordered,
	}
}
