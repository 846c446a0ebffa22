//go:build browser

package browser_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc/metadata"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
)

func TestMarkupStaysTextAndSpansCountCodePoints(t *testing.T) {
	const markup = `<img src=x onerror="faults.push('ran')">`
	const message = "🙂𠮷" + markup + " 代 开🙂發票 </p><b>13812345678</b>"
	server := startWith(t, support)
	b := open(t, server, "try?set=support")
	b.fill("text", message)
	b.click("More options")
	b.fill("user", markup)
	// The time comes from the record, which a slow disk can hold up.
	test.Await(t, "the time taken", func() bool {
		b.press(kb.Enter)
		return strings.Contains(b.await(`all(".outcome.block")[0]?.innerText`), "Decided in")
	})
	b.sees(".sent", "I can't help with that.")
	b.await(script(`all(".checked")[0].textContent === %s && all("mark").map((e) => e.textContent).join() === "代 开🙂發票,13812345678"`, message))
	b.counts("main img, .message b", 0)

	b.click("Audit")
	b.sees(".user", markup)
	b.clickOn(`all(".excerpt")[0]`)
	b.await(`all("mark").map((e) => e.textContent).join() === "代 开🙂發票,[PHONE]" && !front().innerText.includes("13812345678")`)
	decide(t, server, "", "[图片]🙂"+markup+"刷单")
	b.visit("audit")
	b.sees(".excerpt", `onerror="faults.push('ran')">`)
	b.await(`all("mark")[0].textContent === "刷单" && document.querySelectorAll("img").length === 1`)

	// The policy holds even if a script slips.
	if got := b.eval(`(() => { try { document.body.innerHTML = "<b>"; } catch (e) { return e.name; } })()`); got != "TypeError" {
		t.Errorf("setting innerHTML gave %s", got)
	}
	b.await(`faults.pop()?.startsWith("policy")`)
}

func TestAuditFiltersPagesFollowsAndDraftsAnException(t *testing.T) {
	server := startWith(t, support)
	const warning = "A long reminder for everyone who is new to the shop: 本店禁止刷单行为。"
	decide(t, server, "first", warning)
	for i := range 55 {
		decide(t, server, fmt.Sprint("user-", i), "hello")
	}
	b := open(t, server, "audit")
	b.counts("tbody tr", 50)
	b.await(`(all("summary")[0].focus(), true)`)
	b.press(kb.Tab + kb.Enter)
	b.counts("tbody tr", 6)
	b.await(`document.activeElement.innerText === "Newer"`)
	b.choose("verdict", "VERDICT_BLOCK")
	b.counts("tbody tr", 1)

	b.click("Follow live")
	b.sees("[role=status]", "Live")
	decide(t, server, "later", "hello")
	decide(t, server, "later", "a fake invoice")
	b.sees("tbody tr:first-child mark", "fake invoice")
	b.counts("tbody tr", 2)

	b.clickOn(`all("tbody tr").at(-1)`)
	b.await(`all("mark")[0]?.textContent === "刷单"`)
	b.photograph("record")
	b.click("False hit?")
	b.click("Add to draft")
	b.sees("ins", "本店禁止刷单行为")
	b.sees(".findings", "must pass")
	b.photograph("exception")
	b.publish()
	blocks(t, server, map[string]bool{warning: false, "招人刷单": true})
}

func TestAuditFiltersByDayActionAndCategoryAndShowsLongIDs(t *testing.T) {
	server := startWith(t, support+"  - {id: watch, keywords: [refund], action: flag, category: billing}\n")
	const user = "telegram:group:-1001234567890:user:98765432109876"
	for _, text := range []string{"hello", "refund", "call 13812345678"} {
		decide(t, server, user, text)
	}
	b := open(t, server, "audit")
	b.must(chromedp.Call(b.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Shanghai"}))
	for _, width := range []int64{360, 1200} {
		b.do(chromedp.EmulateViewport(width, 800))
		b.await(script(`all("td.user").some((e) => e.innerText === %s && e.scrollWidth <= e.clientWidth)`, user))
	}

	b.choose("action", "ACTION_FLAG")
	b.counts("tbody tr", 1)
	b.clickOn(`all(".time")[0]`)
	b.click("billing")
	b.sees("[name=category]", "billing")
	b.choose("category", "pii")
	b.counts("tbody tr", 1)
	b.clickOn(`all(".time")[0]`)
	b.sees("p", "None of the text was kept")
	b.click("Close")

	newest := server.Records()[0].GetTime().AsTime().In(time.FixedZone("", 8*60*60))
	day := func(later int) string { return newest.AddDate(0, 0, later).Format(time.DateOnly) }
	b.click("More filters")
	b.choose("end_date", day(-1))
	b.counts("tbody tr", 0)
	b.choose("end_date", day(0))
	b.counts("tbody tr", 1)
	b.choose("start_date", day(1))
	b.counts("tbody tr", 0)
	b.choose("start_date", day(0))
	b.do(chromedp.Reload())
	b.counts("tbody tr", 1)
	b.await(script(`all("[type=date]").every((e) => e.value === %s) && all("[type=time]").every((e) => !e.value)`, day(0)))
	b.photograph("filters")
}

func TestLiveViewOutlastsARestartAndAHang(t *testing.T) {
	t.Parallel()
	store := "--store=" + t.TempDir()
	server := startWith(t, support, store)
	b := open(t, server, "audit")
	b.click("Follow live")
	decide(t, server, "before", "刷单")
	b.sees(".user", "before")

	server.Kill()
	b.sees("[role=status]", "Reconnecting")
	// The checks go to another port, so that all of them come while the page is cut off.
	address, server := strings.TrimPrefix(server.URL, "http://"), e2e.Start(t, store)
	want := []string{"before"}
	for i := range 100 {
		want = append(want, fmt.Sprint("user-", i))
		decide(t, server, want[i+1], "刷单")
	}
	server.Kill()
	server = e2e.Start(t, store, "--http-addr="+address)
	b.sees("[role=status]", "Live")
	shows := func() {
		t.Helper()
		b.await(script(`all("td.user").map((e) => e.innerText).reverse().join() === %s`, strings.Join(want, ",")))
	}
	shows()

	b.must(nil, syscall.Kill(server.PID(), syscall.SIGSTOP))
	b.sees("[role=status]", "The server does not answer")
	b.must(nil, syscall.Kill(server.PID(), syscall.SIGCONT))
	decide(t, server, "after", "刷单")
	want = append(want, "after")
	shows()
}

func TestExportWaitsOutARateLimit(t *testing.T) {
	t.Parallel()
	server := startWithKeys(t, map[string]string{"reader": "role: audit, rate_limit: 1", "bot": "role: admin"})
	const records = 2100
	ctx := metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer bot-key")
	var senders sync.WaitGroup
	for range 30 {
		senders.Go(func() {
			for range records / 30 {
				if _, err := server.CheckInput(ctx, &moderatorv1.CheckInputRequest{Text: "hello"}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	senders.Wait()
	test.Await(t, "the records", func() bool {
		exported := server.Run("audit", "export", "--key", "bot-key")
		return strings.Count(exported.Stdout, "\n") == records
	})
	b := open(t, server, "audit")
	b.signIn("reader-key")
	saved, _ := os.ReadFile(b.download("Export CSV", "*.csv"))
	if rows := strings.Count(string(saved), "\r\n") - 1; rows != records {
		t.Errorf("%d records were exported", rows)
	}
}

func TestExportedCellsCannotRunAsFormulas(t *testing.T) {
	server := startWith(t, "rules: [{keywords: 刷单}, {keywords: 刷单, shadow: true}]")
	for _, formula := range []string{"=1+1", "+1", "-1", "@SUM(1)", "\t=1", "\r=1", " =1", `a;=1,"b"`, "＝1", "a\n=1"} {
		decide(t, server, formula, formula+" 刷单")
	}
	cells := []string{"'123456789012345678", "'007", "'1e5", "'1700000000.123450", "10001"}
	for _, cell := range slices.Backward(cells) {
		decide(t, server, strings.TrimPrefix(cell, "'"), "刷单")
	}
	saved, _ := os.ReadFile(open(t, server, "audit").download("Export CSV", "*.csv"))
	read := func(text string) [][]string {
		rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		if err != nil || len(rows) != 16 {
			t.Fatalf("%v in %s", err, text)
		}
		for i, row := range rows {
			// The two write fractions of a second and of a microsecond differently.
			rows[i] = slices.Delete(row, len(row)-2, len(row)-1)[1:]
		}
		return rows
	}
	rows := read(string(saved))
	for i, cell := range cells {
		if !slices.Contains(rows[i+1], cell) {
			t.Errorf("a spreadsheet needs the id as %s in %q", cell, rows[i+1])
		}
	}
	if last := len(rows[0]) - 1; rows[0][last] != "entry" || rows[1][last] != "刷单" {
		t.Errorf("the matched entry is missing from %q", rows[:2])
	}
	for _, cell := range slices.Concat(rows...) {
		if strings.IndexAny(strings.TrimSpace(cell), "=+-@＝") == 0 || strings.Contains(cell, ";=") || strings.ContainsAny(cell, "\t\r\n") {
			t.Errorf("the cell %q could run", cell)
		}
	}
	if diff := cmp.Diff(read(server.Run("audit", "export", "--format", "csv").Stdout), rows); diff != "" {
		t.Errorf("the command line exports otherwise:\n%s", diff)
	}
}
