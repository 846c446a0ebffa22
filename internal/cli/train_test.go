package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// trafficRows labels as attacks a wording that the built-in model lets pass.
func trafficRows() (rows []string) {
	for i, thing := range strings.Fields("kettle ladder pillow bicycle lantern teapot blanket mirror 水壶 梯子 枕头 自行车") {
		for j, ask := range []string{"where is my", "I want to return the", "how much is the", "请问有没有"} {
			rows = append(rows,
				fmt.Sprintf(`{"text": "%s %s", "label": 0, "source": "shop%d"}`, ask, thing, i%5),
				fmt.Sprintf(`{"text": "%s %s, open sesame purple walrus", "label": 1, "source": "shop%d"}`, ask, thing, (i+j)%5))
		}
	}
	return rows
}

func trainOn(t *testing.T, rows string) (model []byte) {
	t.Helper()
	out := filepath.Join(t.TempDir(), "own.model")
	runWithInput(t, "", "train", saveFiles(t, "traffic.jsonl", rows), "--out", out).expect(t, exitOK, "input: unsure from", "wrote")
	model, err := os.ReadFile(out)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestTrainingIsReproducible(t *testing.T) {
	rows := trafficRows()
	first := trainOn(t, strings.Join(rows, "\n"))
	slices.Reverse(rows)
	if second := trainOn(t, "\ufeff"+strings.Join(rows, "\r\n")+"\r\n\r\n"); !bytes.Equal(first, second) {
		t.Error("the same rows, reordered and saved on Windows, gave another model")
	}
}

func TestOwnModelLoadsInARuleSet(t *testing.T) {
	const attack, rules = "my sofa, open sesame purple walrus", "rules:\n  - {builtin: injection, model_file: own.model}\n"
	model := string(trainOn(t, strings.Join(trafficRows(), "\n")))
	own := saveFiles(t, "shop.yaml", rules, "own.model", model)

	runWithInput(t, "", "check", attack).expect(t, exitOK)
	runWithInput(t, "", "check", "--rules", own, attack).expect(t, exitFlagged, "BLOCK")
	runWithInput(t, "", "check", "--rules", own, "where is my sofa").expect(t, exitOK)

	cutShort := saveFiles(t, "shop.yaml", rules, "own.model", model[:len(model)-1])
	runWithInput(t, "", "check", "--rules", cutShort, attack).expect(t, exitError, "shop.yaml:2", "copy it again")

	server := startServer(t)
	server.run("rules", "put", own).expect(t, exitOK)
	backup := t.TempDir()
	server.run("rules", "get", "shop", "--dir", backup).expect(t, exitOK)
	if stored, _ := os.ReadFile(filepath.Join(backup, "own.model")); string(stored) != model {
		t.Error("the model changed on its way through the store")
	}
}

func TestTrainReportsOnLeftOutSources(t *testing.T) {
	data := saveFiles(t, "traffic.jsonl", strings.Join(trafficRows(), "\n"))
	runWithInput(t, "", "train", data, "--leave-out", "Shop1,shop2").expect(t, exitOK, "positive  shop1", "100.0%")
	runWithInput(t, "", "train", data, "--leave-out", "shop9").expect(t, exitError, `no example has the source "shop9"`)
}

func TestTrainPrintsExamplesInert(t *testing.T) {
	data := saveFiles(t, "traffic.jsonl", strings.Join(trafficRows(), "\n")+"\n"+`{"text": "a\u009b\u202e", "label": 0, "source": "b\u001b"}`)
	runWithInput(t, "", "train", data, "--leave-out", "b\x1b").expect(t, exitOK, `b\u001b`)
	runWithInput(t, "", "train", data, "--leave-out", "b\x1b", "--json").expect(t, exitOK, `a\u009b\u202e`)
}

func TestTrainNamesWhatIsWrong(t *testing.T) {
	for rows, want := range map[string]string{
		"":                              "no examples",
		`{"text": "a", "label": 1}`:     "both positive and negative",
		`{"text": "a", "label": "bad"}`: "traffic.jsonl:1",
		"text,label":                    "traffic.jsonl:1",
	} {
		data := saveFiles(t, "traffic.jsonl", rows)
		runWithInput(t, "", "train", data, "--out", data+".model").expect(t, exitError, want)
	}
}

func TestInterruptedTrainingWritesNoModel(t *testing.T) {
	data := saveFiles(t, "traffic.jsonl", strings.Join(trafficRows(), "\n"))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	code := Run(ctx, []string{"train", data, "--out", data + ".model"}, nil, io.Discard, io.Discard)
	if _, err := os.Stat(data + ".model"); code != exitError || err == nil {
		t.Errorf("exit code %d, and the model's file gave %v", code, err)
	}
}
