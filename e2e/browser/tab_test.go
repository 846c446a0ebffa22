//go:build browser

// Package browser_test drives the console in Chromium, against the real binary.
package browser_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
)

const patience = 60 * time.Second

var chromium context.Context

func TestMain(m *testing.M) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("accept-lang", "en-US"), chromedp.Flag("hide-scrollbars", true),
		chromedp.Flag("enable-features", "NetworkService,NetworkServiceInProcess,BackForwardCache"),
		chromedp.StartTimeout(patience), chromedp.WSURLReadTimeout(patience))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	defer stop()
	var quit context.CancelFunc
	chromium, quit = chromedp.NewContext(allocator)
	defer quit()
	if err := chromedp.Do(chromium); err != nil {
		panic(err)
	}
	e2e.Main(m)
}

// helpers run before the page's own scripts. As a person does, they see only the open dialog if there is one.
const helpers = `
window.faults = [];
addEventListener("error", (e) => faults.push(e.message ?? "cannot load " + (e.target.src ?? e.target.href)), true);
addEventListener("unhandledrejection", (e) => faults.push(String(e.reason)));
addEventListener("securitypolicyviolation", (e) => faults.push("policy: " + e.violatedDirective));
addEventListener("pageshow", (e) => e.persisted && localStorage.setItem("restored", "yes"));
// tick() stands in for waiting.
const intervals = [], everyInterval = setInterval;
window.setInterval = (run, delay) => (intervals.push(run), everyInterval(run, delay));
window.tick = () => intervals.map((run) => run()).length;
// Nobody is there to answer "Leave this page?".
addEventListener("beforeunload", (e) => e.stopImmediatePropagation());
window.front = () => [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
window.all = (css) => [...front().querySelectorAll(css)].filter((e) => e.checkVisibility());
window.idle = () => document.readyState === "complete" && !front().querySelector("[aria-busy=true]");
window.aim = (e) => {
	if (!e || e.disabled) return null;
	e.scrollIntoView({block: "center"});
	const box = e.getBoundingClientRect(), [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
	window.aimed = e.contains(document.elementFromPoint(x, y)) && e;
	return aimed && [x, y];
};
// The page can move between aiming and clicking. Such a click does nothing, and is made again.
addEventListener("click", (e) => {
	if (!window.aimed || aimed.contains(e.target)) return (window.aimed = null);
	e.preventDefault();
	e.stopImmediatePropagation();
}, true);`

// A tab is one person's browser, with storage of its own.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// open fails the test at its end if the page has thrown, or has broken its own policy.
func open(t *testing.T, server *e2e.Server, address string) *tab {
	t.Helper()
	return openIn(t, chromium, server, address, chromedp.WithNewBrowserContext())
}

// beside opens another tab of the same person.
func (b *tab) beside(server *e2e.Server, address string) *tab {
	b.t.Helper()
	return openIn(b.t, b.ctx, server, address)
}

func openIn(t *testing.T, parent context.Context, server *e2e.Server, address string, options ...chromedp.ContextOption) *tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(parent, options...)
	t.Cleanup(closeTab)
	b := &tab{t, ctx}
	// The first call opens the tab, which lives as long as that call's context.
	b.must(nil, chromedp.Do(ctx, chromedp.EmulateViewport(1200, 800)))
	b.must(chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: helpers}))
	b.do(chromedp.Navigate(server.URL + "/#/" + address))
	t.Cleanup(func() {
		if faults := b.eval(`faults.join("\n")`); faults != "" {
			t.Errorf("the page had faults:\n%s", faults)
		}
	})
	return b
}

func (b *tab) must(_ any, err error) {
	b.t.Helper()
	test.NoError(b.t, err)
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	b.must(nil, chromedp.Do(ctx, steps...))
}

// script puts each argument into the code as JSON.
func script(code string, args ...any) string {
	for i, arg := range args {
		encoded, _ := json.Marshal(arg)
		args[i] = string(encoded)
	}
	return fmt.Sprintf(code, args...)
}

func (b *tab) eval(code string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+code+")"))
	b.must(nil, err)
	return value
}

// await returns the code's value as JSON, once the page is idle and the value is truthy.
func (b *tab) await(code string) string {
	b.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		// An error here is a page that is still loading.
		value, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`JSON.stringify(idle() && (`+code+`) || undefined) ?? ""`))
		if value != "" {
			return value
		}
	}
	b.t.Fatalf("never true: %s\nthe page shows:\n%s", code, b.eval("front().innerText"))
	return ""
}

func (b *tab) sees(css, text string) {
	b.t.Helper()
	b.await(script(`all(%s).some((e) => (e.matches("textarea, select") ? e.value : e.innerText).includes(%s))`, css, text))
}

func (b *tab) counts(css string, want int) {
	b.t.Helper()
	b.await(script(`all(%s).length === %v`, css, want))
}

func (b *tab) clickOn(element string) {
	b.t.Helper()
	for range 10 {
		var at [2]float64
		b.must(nil, json.Unmarshal([]byte(b.await("aim("+element+")")), &at))
		b.do(chromedp.MouseClickXY(at[0], at[1]))
		if b.await(`window.aimed ? "missed" : "landed"`) == `"landed"` {
			return
		}
	}
	b.t.Fatalf("every click missed %s", element)
}

// click finds a control by its name, as a screen reader would give it.
func (b *tab) click(name string) {
	b.t.Helper()
	b.clickOn(script(`all("button, a, summary, label").find((e) => (e.ariaLabel ?? e.innerText).split("\n")[0].trim() === %s)`, name))
}

func (b *tab) fill(name, text string) {
	b.t.Helper()
	b.await(script(`all(%s).map((e) => (e.focus(), e.select())).length`, "[name='"+name+"']"))
	b.must(chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text}))
}

func (b *tab) choose(name, value string) {
	b.t.Helper()
	b.await(script(`all(%s).some((e) => (e.value = %s, e.value === %[2]s && 
		["input", "change"].every((name) => e.dispatchEvent(new Event(name, {bubbles: true})))))`,
		"[name='"+name+"']", value))
}

// download presses a button, and returns the path of the file that it saves.
func (b *tab) download(button, pattern string) string {
	b.t.Helper()
	folder := b.t.TempDir()
	b.must(chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: "allow", DownloadPath: folder, BrowserContextID: chromedp.FromContext(b.ctx).BrowserContextID,
	}))
	b.click(button)
	var saved string
	test.Await(b.t, "the download", func() bool {
		files, _ := filepath.Glob(filepath.Join(folder, pattern))
		for _, saved = range files {
			info, err := os.Stat(saved)
			return err == nil && info.Size() > 0
		}
		return false
	})
	return saved
}

func (b *tab) signIn(key string) {
	b.t.Helper()
	b.fill("key", key)
	b.press(kb.Enter)
}

func (b *tab) upload(name, content string) {
	b.t.Helper()
	b.counts("[type=file]", 1)
	b.do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{test.TempFile(b.t, name, content)}))
}

func (b *tab) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

func (b *tab) visit(address string) {
	b.t.Helper()
	b.await("true")
	b.eval(script(`(history.pushState(null, "", %s), dispatchEvent(new Event("hashchange")))`, "#/"+address))
}

func (b *tab) prefer(scheme string) {
	b.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	b.must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}))
	b.await(script(`document.documentElement.dataset.theme === %s`, scheme))
}

// photograph saves the page if CONSOLE_SCREENSHOTS names a folder.
func (b *tab) photograph(name string) {
	b.t.Helper()
	folder := os.Getenv("CONSOLE_SCREENSHOTS")
	if folder == "" {
		return
	}
	shoot := chromedp.FullScreenshot(100)
	if b.await(`(scrollTo(0, 0), front().tagName)`) == `"DIALOG"` {
		shoot = chromedp.CaptureScreenshot()
	}
	image, err := chromedp.Run(b.ctx, shoot)
	b.must(nil, err)
	b.must(nil, os.WriteFile(filepath.Join(folder, strings.ReplaceAll(name, " ", "-")+".png"), image, 0o600))
}
