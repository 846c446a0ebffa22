package server

import (
	"slices"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
)

func TestRuleSetLifeCycle(t *testing.T) {
	f, ctx := start(t), t.Context()
	inForce := func() string {
		return test.Must(f.CheckInput(ctx, &pb.CheckInputRequest{RuleSet: "shop"})).GetDecision().GetRevision()
	}
	first := test.Must(f.GetRuleSet(ctx, &pb.GetRuleSetRequest{Name: "shop"})).GetRuleSet()
	if first.GetSource() != shopRules || first.GetRevision() != inForce() {
		t.Fatalf("rule set = %v", first)
	}

	change := &pb.PutRuleSetRequest{Source: "name: shop\nrules: [{keywords: [返现]}]", Etag: first.GetEtag(), ValidateOnly: true}
	if checked := test.Must(f.PutRuleSet(ctx, change)); len(checked.GetNotes()) == 0 || inForce() != first.GetRevision() {
		t.Errorf("validate_only gave %v and left %s in force, want notes and no change", checked, inForce())
	}
	change.ValidateOnly = false
	second := test.Must(f.PutRuleSet(ctx, change)).GetRuleSet()
	if inForce() != second.GetRevision() || second.GetSequence() != 2 {
		t.Errorf("published %v, and %s is in force", second, inForce())
	}

	for _, stale := range []error{
		errorOf(f.PutRuleSet(ctx, &pb.PutRuleSetRequest{Name: "shop", Source: shopRules, Etag: first.GetEtag()})),
		errorOf(f.PutRuleSet(ctx, &pb.PutRuleSetRequest{Name: "shop", Source: shopRules, Etag: first.GetEtag(), ValidateOnly: true})),
		errorOf(f.PutRuleSet(ctx, &pb.PutRuleSetRequest{Name: "absent", Source: shopRules, Etag: first.GetEtag(), ValidateOnly: true})),
		errorOf(f.RollbackRuleSet(ctx, &pb.RollbackRuleSetRequest{Name: "shop", Revision: first.GetRevision(), Etag: first.GetEtag()})),
		errorOf(f.DeleteRuleSet(ctx, &pb.DeleteRuleSetRequest{Name: "shop", Etag: first.GetEtag()})),
	} {
		expectError(t, stale, codes.Aborted, reasonStaleEtag, "again")
	}

	test.Must(f.RollbackRuleSet(ctx, &pb.RollbackRuleSetRequest{Name: "shop", Etag: second.GetEtag()}))
	if inForce() != first.GetRevision() {
		t.Errorf("after the rollback, %s is in force", inForce())
	}
	test.Must(f.DeleteRuleSet(ctx, &pb.DeleteRuleSetRequest{Name: "shop"}))
	expectError(t, errorOf(f.CheckInput(ctx, &pb.CheckInputRequest{RuleSet: "shop"})), codes.NotFound, reasonRuleSetNotFound, "shop")

	page := test.Must(f.ListRevisions(ctx, &pb.ListRevisionsRequest{Name: "shop", PageSize: 3}))
	rest := test.Must(f.ListRevisions(ctx, &pb.ListRevisionsRequest{Name: "shop", PageToken: page.GetNextPageToken()}))
	kinds := convertAll(append(page.GetRevisions(), rest.GetRevisions()...), (*pb.Revision).GetKind)
	if !slices.Equal(kinds, []string{"delete", "rollback", "publish", "publish"}) || rest.GetNextPageToken() != "" {
		t.Errorf("history = %v, then %v", page, rest)
	}
}

func TestRuleSetsAreListedInPages(t *testing.T) {
	f := start(t)
	first := test.Must(f.ListRuleSets(t.Context(), &pb.ListRuleSetsRequest{PageSize: 1}))
	second := test.Must(f.ListRuleSets(t.Context(), &pb.ListRuleSetsRequest{PageSize: 1, PageToken: first.GetNextPageToken()}))
	if !first.GetRuleSets()[0].GetBuiltin() || second.GetRuleSets()[0].GetName() != "shop" || second.GetNextPageToken() != "" {
		t.Errorf("pages = %v, then %v", first, second)
	}
	foreign := errorOf(f.ListRevisions(t.Context(), &pb.ListRevisionsRequest{Name: "shop", PageToken: first.GetNextPageToken()}))
	expectError(t, foreign, codes.InvalidArgument, reasonInvalidPageToken, "page_token")
}

func TestBadChangesAreRefused(t *testing.T) {
	f, ctx := start(t), t.Context()
	twoFaults := errorOf(f.PutRuleSet(ctx,
		&pb.PutRuleSetRequest{Name: "shop", Source: "rules:\n- regex: '('\n- {keywords: [a], acton: flag}"}))
	expectError(t, twoFaults, codes.InvalidArgument, ReasonInvalidRuleSet, "line 2")
	expectError(t, twoFaults, codes.InvalidArgument, ReasonInvalidRuleSet, "line 3")
	expectError(t, errorOf(f.PutRuleSet(ctx, &pb.PutRuleSetRequest{Source: shopRules})),
		codes.InvalidArgument, reasonInvalidArgument, "name is empty")
	expectError(t, errorOf(f.GetRuleSet(ctx, &pb.GetRuleSetRequest{Name: "a/b"})), codes.InvalidArgument, reasonInvalidArgument, "name")
	expectError(t, errorOf(f.RollbackRuleSet(ctx, &pb.RollbackRuleSetRequest{Name: "shop"})),
		codes.FailedPrecondition, reasonNoEarlierRevision, "shop")
	expectError(t, errorOf(f.DeleteRuleSet(ctx, &pb.DeleteRuleSetRequest{Name: "shpo"})), codes.NotFound, reasonRuleSetNotFound, "shpo")
}

func TestDeletedRuleSetIsListedOpenedRestoredAndPruned(t *testing.T) {
	f, ctx := start(t), t.Context()
	first := test.Must(f.GetRuleSet(ctx, &pb.GetRuleSetRequest{Name: "shop"})).GetRuleSet()
	test.Must(f.PutRuleSet(ctx, &pb.PutRuleSetRequest{Name: "shop", Source: "rules: [{id: new, keywords: [返现]}]"}))
	test.Must(f.DeleteRuleSet(ctx, &pb.DeleteRuleSetRequest{Name: "shop"}))
	listDeleted := func() []*pb.RuleSet {
		return test.Must(f.ListRuleSets(ctx, &pb.ListRuleSetsRequest{Deleted: true})).GetRuleSets()
	}
	deleted := listDeleted()
	if len(deleted) != 1 || deleted[0].GetName() != "shop" || deleted[0].GetUpdateTime() == nil {
		t.Fatalf("deleted = %v", deleted)
	}
	if old := test.Must(f.GetRuleSet(ctx,
		&pb.GetRuleSetRequest{Name: "shop", Revision: first.GetRevision()})); old.GetRuleSet().GetSource() != shopRules {
		t.Errorf("the first revision = %v", old)
	}

	back := test.Must(f.RollbackRuleSet(ctx,
		&pb.RollbackRuleSetRequest{Name: "shop", Revision: first.GetRevision(), Etag: deleted[0].GetEtag()}))
	history := func() []*pb.Revision {
		return test.Must(f.ListRevisions(ctx, &pb.ListRevisionsRequest{Name: "shop"})).GetRevisions()
	}
	rows := history()
	if back.GetRuleSet().GetRestoredSequence() != 1 || rows[0].GetRestoredSequence() != 1 || len(listDeleted()) != 0 {
		t.Errorf("the rollback gave %v, and the history is %v", back, rows)
	}
	if added := rows[2].GetDiff().GetRules()[0]; added.GetRuleId() != "new" || !slices.Equal(added.GetAddedSamples(), []string{"返现"}) {
		t.Errorf("the second publish = %v", rows[2])
	}

	expectError(t, errorOf(f.PruneRuleSet(ctx, &pb.PruneRuleSetRequest{Name: "shop", Keep: -1})),
		codes.InvalidArgument, reasonInvalidArgument, "keep")
	byDefault := test.Must(f.PruneRuleSet(ctx, &pb.PruneRuleSetRequest{Name: "shop"})).GetRemoved()
	toOne := test.Must(f.PruneRuleSet(ctx, &pb.PruneRuleSetRequest{Name: "shop", Keep: 1})).GetRemoved()
	if byDefault != 0 || toOne != 3 || len(history()) != 1 {
		t.Errorf("removed %d and then %d, leaving %v", byDefault, toOne, history())
	}
	expectError(t, errorOf(f.RollbackRuleSet(ctx, &pb.RollbackRuleSetRequest{Name: "shop", Revision: rows[2].GetRevision()})),
		codes.NotFound, reasonRuleSetNotFound, "revision")
}
