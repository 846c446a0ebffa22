package console

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/ruleset"
)

var fileOutside = i18n.Define("FILE_OUTSIDE_FOLDER",
	"the file {file:.200q} would lie outside the rule set's folder; upload it again in its rule's form",
	"文件 {file} 位于规则集的文件夹之外，无法打包。请在对应规则的表单中重新上传。")

// archive packs a rule set with its files, as `moderatord rules put` reads them once unpacked.
func archive(_ context.Context, d draft) ([]byte, error) {
	if err := cmp.Or(ruleset.CheckName(d.Name), ruleset.CheckSize(d.Source)); err != nil {
		return nil, err
	}
	files := map[string][]byte{d.Name + ".yaml": []byte(d.Source)}
	for name, content := range d.Files {
		files[path.Clean(filepath.ToSlash(ruleset.PathOf(name)))] = content
	}
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !fs.ValidPath(name) || strings.Contains(name, ":") {
			return nil, fileOutside.With(name)
		}
		file, err := w.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()})
		if err == nil {
			_, err = file.Write(files[name])
		}
		if err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return packed.Bytes(), err
}
