package i18n

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWith(t *testing.T) {
	cause := Template{"CAUSE", "{n} is too many"}.With(3)
	got := Template{"OUTER", "{name:.4q} in {max: 1}, as {name}: {cause}, {other}"}.With("{cause}", cause, errors.New("foreign"))
	want := Text{
		Code: "OUTER", English: `"{cau" in {max: 1}, as "{cau": 3 is too many, foreign`,
		Args:  map[string]string{"name": `"{cau"`, "cause": "3 is too many", "other": "foreign"},
		Parts: map[string]Text{"cause": {Code: "CAUSE", English: "3 is too many", Args: map[string]string{"n": "3"}}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if wrapped := Of(fmt.Errorf("more words: %w", cause)); wrapped.Code != "" || wrapped.English != "more words: 3 is too many" {
		t.Errorf("a code stands for part of a message: %#v", wrapped)
	}
	if joined := Join(Plain("a"), cause, Plain("c")); joined.English != "a; 3 is too many; c" ||
		joined.Parts["rest"].Parts["first"].Code != "CAUSE" {
		t.Errorf("joined: %#v", joined)
	}
}

func namesIn(template string) map[string]bool {
	names := map[string]bool{}
	for _, groups := range placeholder.FindAllStringSubmatch(template, -1) {
		names[groups[1]] = true
	}
	return names
}

// calls visits each call of a function or method with this name in the program's source.
func calls(t *testing.T, name string, visit func(at token.Position, call *ast.CallExpr, assignedTo string)) {
	t.Helper()
	files := token.NewFileSet()
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		names := map[ast.Expr]string{}
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.ValueSpec); ok && len(spec.Values) == 1 {
				names[spec.Values[0]] = spec.Names[0].Name
			}
			if call, ok := node.(*ast.CallExpr); ok && strings.HasSuffix(types.ExprString(call.Fun), name) {
				visit(files.Position(call.Pos()), call, names[call])
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// literal returns the value of string literals joined by +.
func literal(expr ast.Expr) string {
	if sum, ok := expr.(*ast.BinaryExpr); ok {
		return literal(sum.X) + literal(sum.Y)
	}
	if text, ok := expr.(*ast.BasicLit); ok {
		return constant.StringVal(constant.MakeFromLiteral(text.Value, text.Kind, 0))
	}
	return ""
}

func TestEveryCodeHasChineseAndItsArguments(t *testing.T) {
	validCode, han := regexp.MustCompile(`^[A-Z][A-Z0-9_]*$`), regexp.MustCompile(`\p{Han}`)
	defined, arguments := map[string]token.Position{}, map[string]int{}
	calls(t, "i18n.Define", func(at token.Position, call *ast.CallExpr, variable string) {
		code, english, chinese := literal(call.Args[0]), literal(call.Args[1]), literal(call.Args[2])
		if earlier, taken := defined[code]; taken || !validCode.MatchString(code) {
			t.Errorf("%s: the code %q must be a literal in UPPER_SNAKE_CASE, and new (%s)", at, code, earlier)
		}
		hasWords := strings.ContainsAny(placeholder.ReplaceAllString(english, ""), "aeiou")
		if english == "" || chinese == "" || hasWords && !han.MatchString(chinese) {
			t.Errorf("%s: %s needs English and Chinese, as literals", at, code)
		}
		for _, groups := range placeholder.FindAllStringSubmatch(chinese, -1) {
			if !namesIn(english)[groups[1]] || groups[2] != "" {
				t.Errorf("%s: the Chinese has %s; use the English's placeholders, without verbs", at, groups[0])
			}
		}
		defined[code], arguments[filepath.Dir(at.Filename)+"/"+variable+".With"] = at, len(namesIn(english))
	})
	calls(t, "i18n.DefineReason", func(at token.Position, call *ast.CallExpr, _ string) {
		if earlier, taken := defined[literal(call.Args[0])]; taken || !han.MatchString(literal(call.Args[1])) {
			t.Errorf("%s: a reason needs Chinese, and a new code (%s)", at, earlier)
		}
		defined[literal(call.Args[0])] = at
	})
	if len(defined) == 0 {
		t.Fatal("no message was found")
	}
	calls(t, ".With", func(at token.Position, call *ast.CallExpr, _ string) {
		if want, ok := arguments[filepath.Dir(at.Filename)+"/"+types.ExprString(call.Fun)]; ok && want != len(call.Args) {
			t.Errorf("%s: %d arguments for %d placeholders", at, len(call.Args), want)
		}
	})
}
