package cli

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
)

func TestRulesCommands(t *testing.T) {
	s := startServer(t)
	const source = "# 注释\r\nrules: [{keywords_file: lists\\a.txt}]\r\n"
	first := saveFiles(t, "shop.yaml", source, "lists/a.txt", "刷单\n")
	s.run("rules", "put", first, "--validate-only").expect(t, exitOK, "Nothing was published")
	s.run("rules", "get", "shop").expect(t, exitError, `rule set "shop" not found`)
	published := gjson.Get(s.run("rules", "put", first, "--json").expect(t, exitOK).stdout, "rule_set")
	revision := published.Get("revision").String()
	if got := s.run("rules", "get", "shop").expect(t, exitOK, "--dir"); got.stdout != source {
		t.Errorf("get printed %q", got.stdout)
	}

	folder := t.TempDir()
	s.run("rules", "get", "shop", "--dir", folder).expect(t, exitOK)
	runWithInput(t, "", "rules", "test", filepath.Join(folder, "shop.yaml")).expect(t, exitOK, revision)
	if err := os.Remove(filepath.Join(folder, "shop.yaml")); err != nil {
		t.Fatal(err)
	}
	s.run("rules", "get", "shop", "--dir", folder).expect(t, exitError, "a.txt exists already")

	second := saveFiles(t, "v2.yaml", "name: shop\nrules: [{keywords: [返现]}]")
	s.run("rules", "put", second).expect(t, exitOK, "Published shop", "note:")
	s.run("rules", "delete", "shop", "--etag", published.Get("etag").String()).expect(t, exitError, "etag is stale")
	s.run("rules", "rollback", "shop").expect(t, exitOK, revision)
	s.run("rules", "list").expect(t, exitOK, "built in", "shop     "+revision)
	s.run("rules", "delete", "shop").expect(t, exitOK, "Deleted shop")
	s.run("rules", "history", "shop").expect(t, exitOK, "4         delete", "3         rollback  "+revision)

	bad := saveFiles(t, "bad$1.yaml", "rules:\n- regex: '('")
	s.run("rules", "put", bad, "--name", "bad").expect(t, exitError, bad+":2:")
	s.stop()
	s.run("rules", "list").expect(t, exitError, "no gRPC server answers at "+s.address)
}

func TestPutOrdersAFolderByItsBases(t *testing.T) {
	s := startServer(t)
	s.run("rules", "put", saveFolder(t, "a.yaml", "extends: z\nrules: [{id: x, enabled: false}]", "z.yaml", "rules: [{id: x, keywords: 刷单}]")).
		expect(t, exitOK, "Published a:")
	s.run("rules", "list").expect(t, exitOK, "EXTENDS", "  z\n")
	s.run("rules", "put", saveFolder(t, "z.yaml", "rules: []")).expect(t, exitError, "would break")
	s.run("rules", "put", saveFolder(t, "a.yaml", "extends: z", "z.yaml", "rules: []")).expect(t, exitOK, "Published z:")
}

func TestOfflineCommandsFindBasesBesideTheFile(t *testing.T) {
	shop := saveFiles(t, "shop.yaml", "extends: base", "shared.yml",
		"name: base\nextends: default\nrules: [{keywords_file: a.txt}]", "a.txt", "刷单")
	runWithInput(t, "", "check", "--rules", shop, "刷单").expect(t, exitFlagged, "base/rule-1", ", on base ", ", on default ")
	runWithInput(t, "", "rules", "test", shop).expect(t, exitOK, ", on base ")
	for want, files := range map[string][]string{
		"rules get base --dir":           {"shop.yaml", "extends: base"},
		"shop extends base extends shop": {"shop.yaml", "extends: base", "base.yaml", "extends: shop"},
		"default.yaml:1: ":               {"shop.yaml", "extends: default", "default.yaml", "rules: [{regex: '('}]"},
	} {
		runWithInput(t, "", "rules", "test", saveFiles(t, files...)).expect(t, exitError, want)
	}
}

func TestPutPublishesAFolder(t *testing.T) {
	s := startServer(t)
	twins := saveFolder(t, "a.yaml", "rules: []", "copy.yaml", "name: a\nrules: []")
	s.run("rules", "put", twins).expect(t, exitError, `both the rule set "a"`)
	s.run("rules", "put", saveFolder(t, "words.txt", "刷单")).expect(t, exitError, "no .yaml")
	rules := saveFolder(t, "a.yaml", "rules: [{keywords_file: words.json}]",
		"words.json", `["刷单"]`, "b.YML", "rules: [{keywords: [返现]}]", "._a.yaml", "\x00")
	s.run("rules", "put", rules, "--name=a").expect(t, exitError, "not a folder")
	s.run("rules", "put", rules).expect(t, exitOK, "Published a:", "Published b:")
}

func TestAuditCommands(t *testing.T) {
	s := startServer(t)
	s.run("rules", "put", saveFiles(t, "shop.yaml", shopRuleSet)).expect(t, exitOK)
	tail, stopTail := background(t, "audit", "tail", "--verdict=block", "--server", s.address)
	tail("Watching")
	allowed := s.checkInput(&moderatorv1.CheckInputRequest{RuleSet: "shop", Text: "你好", UserId: "u1"})
	blocked := s.checkInput(&moderatorv1.CheckInputRequest{RuleSet: "shop", Text: "=1+1\x1b[2J\u009b\n代开发票", UserId: "@a\u202e"})
	printed := tail("input")
	stopTail()
	if !strings.Contains(printed, blocked) {
		t.Errorf("tail printed %q, want %s", printed, blocked)
	}

	for flags, want := range map[string][]string{
		"--since=1h": {blocked, allowed}, "-n1": {blocked}, "--user=u1": {allowed}, "--rule=fraud": {blocked},
		"--action=block": {blocked}, "--category=pii": nil, "--verdict=allow": {allowed}, "--stage=output": nil, "--until=2020-01-01": nil,
	} {
		var ids []string
		for line := range strings.Lines(s.run("audit", "list", "--json", flags).expect(t, exitOK).stdout) {
			ids = append(ids, gjson.Get(line, "id").String())
		}
		if !slices.Equal(ids, want) {
			t.Errorf("%s lists %v, want %v", flags, ids, want)
		}
	}

	exported := s.run("audit", "export", "--format=csv").expect(t, exitOK).stdout
	rows, err := csv.NewReader(strings.NewReader(exported)).ReadAll()
	if err != nil || len(rows) != 3 || !slices.Contains(rows[1], `'@a\u202e`) || !slices.Contains(rows[1], `'=1+1\u001b[2J\u009b\n代开发票`) {
		t.Errorf("CSV = %q, %v", rows, err)
	}
	printed += exported + s.run("audit", "list").expect(t, exitOK, "fraud,invoice").stdout +
		s.run("audit", "get", blocked).expect(t, exitOK, blocked).stdout + s.run("audit", "export").expect(t, exitOK, allowed).stdout
	if strings.ContainsAny(printed, "\x1b\u009b\u202e") {
		t.Errorf("a control character was printed: %q", printed)
	}
}

func TestScanReadsAnExport(t *testing.T) {
	s, rules := startServer(t), saveFiles(t, "shop.yaml", "rules: [{id: fraud, keywords: [代开发票], scope: [input, tool_call]}]")
	s.run("rules", "put", rules).expect(t, exitOK)
	for _, text := range []string{"你好", "可以代开发票吗"} {
		s.checkInput(&moderatorv1.CheckInputRequest{RuleSet: "shop", Text: text})
	}
	s.run("users", "erase", "nobody").expect(t, exitOK, "Records erased: 0")
	exported := s.run("audit", "export").expect(t, exitOK).stdout
	exported += `{"stage":"STAGE_TOOL_CALL","tool_name":"send","excerpt":"…\"text\":\"代开发票…"}` + "\n"
	for _, input := range []string{exported, s.run("audit", "export", "--format=csv").stdout} {
		scanned := runWithInput(t, input, "scan", "--all", "--json", "--rules", rules, "-").expect(t, exitFlagged).stdout
		if want := strings.Count(input, "代开发票吗") + strings.Count(input, "TOOL_CALL"); strings.Count(scanned, "\n") != want ||
			strings.Count(scanned, `"fraud"`) != want || strings.Contains(scanned, `"errors":["`) {
			t.Errorf("scanning %s gave %s", input, scanned)
		}
	}
}

func TestParseMoment(t *testing.T) {
	now := time.Date(2026, 3, 10, 12, 0, 0, 0, time.FixedZone("", 8*3600))
	for text, want := range map[string]string{
		"90m": "03-10 02:30", "7d": "03-03 04:00", "2026-03-01": "02-28 16:00",
		"2026-03-01 14:00": "03-01 06:00", "2026-03-01T14:00:00Z": "03-01 14:00",
	} {
		if got, err := parseMoment(text, now); err != nil || got.UTC().Format("01-02 15:04") != want {
			t.Errorf("%s = %v, %v, want %s UTC", text, got, err, want)
		}
	}
	if got, err := parseMoment("03/01/2026", now); err == nil {
		t.Errorf("an ambiguous date was read as %v", got)
	}
}
