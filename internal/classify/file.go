package classify

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
)

// File is the content of a model file. All numbers are little-endian.
//
// Format 2 is the magic, the version (2 bytes), the sizes of the JSON settings
// and of the table of concepts (4 bytes each), those two, each feature's hash (8
// bytes) with a signed byte for each column, and the CRC-32 of all that.
type File struct {
	Features Features `json:"features"`
	Columns  []Column `json:"columns"`
	Concepts Concepts `json:"-"`
	Hashes   []uint64 `json:"-"`
	// Weights has a signed byte for each column, for each hash in turn.
	Weights []byte `json:"-"`
}

const (
	magic         = "modmodel"
	formatVersion = 2
	versionEnd    = len(magic) + 2
	hashSize      = 8
)

var (
	le             = binary.LittleEndian
	errBadSettings = errors.New("the model file has impossible settings; train it again")
)

// Bytes returns the file in the current format.
func (f *File) Bytes() ([]byte, error) {
	settings, err := json.Marshal(f)
	if err != nil {
		return nil, err
	}
	data := le.AppendUint16([]byte(magic), formatVersion)
	data = le.AppendUint32(le.AppendUint32(data, uint32(len(settings))), uint32(len(f.Concepts.phrases)))
	data = append(append(data, settings...), f.Concepts.phrases...)
	for i, hash := range f.Hashes {
		data = append(le.AppendUint64(data, hash), f.Weights[i*len(f.Columns):][:len(f.Columns)]...)
	}
	return le.AppendUint32(data, crc32.ChecksumIEEE(data)), nil
}

// parse returns a table only for format 1, whose File has no weights.
func parse(data []byte) (f *File, format1 table, err error) {
	if len(data) < versionEnd+crc32.Size || string(data[:len(magic)]) != magic {
		return nil, nil, errors.New("not a model file; make one with `moderatord train`")
	}
	version := le.Uint16(data[len(magic):])
	if version == 0 || version > formatVersion {
		return nil, nil, fmt.Errorf("the model has format %d and this program reads up to format %d; upgrade moderatord or train the model again",
			version, formatVersion)
	}
	end := len(data) - crc32.Size
	if crc32.ChecksumIEEE(data[:end]) != le.Uint32(data[end:]) {
		return nil, nil, errors.New("the model file is cut short or damaged; copy it again, as a binary file")
	}
	if version == 1 {
		f, format1 = parseFormat1(data[versionEnd:end])
	} else {
		f = parseFormat2(data[versionEnd:end])
	}
	if f == nil || !f.Concepts.phrases.valid() || f.Features&^allFeatures != 0 || slices.ContainsFunc(f.Columns, impossible) {
		return nil, nil, errBadSettings
	}
	return f, format1, nil
}

func impossible(c Column) bool {
	l := c.Levels
	return c.LongText < 0 || c.Window < 1 || c.Window >= LongestWindow || c.Toll*PerPoint < 0.5 || c.Toll > 1<<11 ||
		c.Unit != Sliding && c.Unit != Sentence && c.Unit != Block ||
		l != Levels{} && (l.Wide <= 0 || l.Unsure < l.Wide || l.Sure < l.Unsure)
}

func parseFormat2(body []byte) *File {
	var sizes struct{ Settings, Concepts uint32 }
	n, err := binary.Decode(body, le, &sizes)
	if err != nil || int64(sizes.Settings)+int64(sizes.Concepts) > int64(len(body)-n) {
		return nil
	}
	body = body[n:]
	f := &File{}
	if json.Unmarshal(body[:sizes.Settings], f) != nil || len(f.Columns) == 0 || len(f.Columns) > MostColumns {
		return nil
	}
	body = body[sizes.Settings:]
	f.Concepts = conceptsOf(body[:sizes.Concepts]).For(f.Columns[0].Name)
	body = body[sizes.Concepts:]
	size := hashSize + len(f.Columns)
	if len(body)%size != 0 {
		return nil
	}
	f.Hashes, f.Weights = make([]uint64, 0, len(body)/size), make([]byte, 0, len(body)/size*len(f.Columns))
	for entry := range slices.Chunk(body, size) {
		f.Hashes, f.Weights = append(f.Hashes, le.Uint64(entry)), append(f.Weights, entry[hashSize:]...)
	}
	return f
}

// parseFormat1 reads a header, the table of concepts and the table of weights.
// A weight is two signed bytes, one for chat and one for tool results.
func parseFormat1(body []byte) (*File, table) {
	var h struct {
		Features                  Features
		Window, Toll              uint16
		Thresholds                [2]struct{ Unsure, Sure int32 }
		ConceptBytes, WeightBytes uint32
	}
	n, err := binary.Decode(body, le, &h)
	if err != nil || int64(h.ConceptBytes)+int64(h.WeightBytes) != int64(len(body)-n) {
		return nil, nil
	}
	concepts, weights := table(body[n:][:h.ConceptBytes]), table(body[n:][h.ConceptBytes:])
	if !weights.valid() {
		return nil, nil
	}
	f := &File{Features: h.Features, Concepts: conceptsOf(concepts)}
	for i, t := range h.Thresholds {
		unsure, sure := float64(t.Unsure)/PerPoint, float64(t.Sure)/PerPoint
		f.Columns = append(f.Columns, Column{
			Name: "injection", Chat: i == 0, ToolResult: i == 1, Unit: Sliding,
			Window: int(h.Window), Toll: float64(h.Toll) / PerPoint, Levels: Levels{unsure, unsure, sure},
		})
	}
	return f, weights
}
