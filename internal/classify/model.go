// Package classify is a small learned model that finds the passages of a text
// which resemble its training examples.
//
// Each word adds the weights of its features, less a fixed toll, to a running
// sum. A text's score is the largest sum over any window of it, so padding
// cannot dilute a passage, and ordinary prose, which sums to less than nothing,
// does not add up. It knows wording, not meaning. A Model is immutable and safe
// for concurrent use.
package classify

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/moderatord/moderatord/internal/decision"
)

// A model file is, in little-endian order: a header, the table of concepts,
// the table of weights, and the CRC-32 of all that. A weight is two signed
// bytes, one for chat and one for tool results.
type header struct {
	Magic    [8]byte
	Version  uint16
	Features Features
	// Window is the most tokens that one passage may have.
	Window uint16
	// Toll and Thresholds are in the units of the weights.
	Toll                      uint16
	Thresholds                [channels]thresholds
	ConceptBytes, WeightBytes uint32
}

type thresholds struct{ Unsure, Sure int32 }

var magic = [8]byte{'m', 'o', 'd', 'm', 'o', 'd', 'e', 'l'}

const (
	formatVersion = 1
	// LongestWindow is a power of two, for the scanner's ring.
	LongestWindow = 128
	// unit is the stored weight that stands for one point.
	unit = 32
	// EvenOdds is the score, in points, that training takes for a toss-up.
	EvenOdds = 6
)

// A channel is a kind of text with its own weights and thresholds.
const (
	chat = iota
	toolResult
	channels
)

// ChannelOf returns the index of the weights for a stage.
func ChannelOf(stage decision.Stage) int {
	if stage == decision.StageToolResult {
		return toolResult
	}
	return chat
}

// Model scores texts.
type Model struct {
	header   header
	concepts Concepts
	weights  table
}

// Load checks a model file and reads it in place: data must not change afterwards.
func Load(data []byte) (*Model, error) {
	m := &Model{}
	h := &m.header
	size, err := binary.Decode(data, binary.LittleEndian, h)
	if err != nil || h.Magic != magic {
		return nil, errors.New("not a model file; make one with `moderatord train`")
	}
	if h.Version != formatVersion {
		return nil, fmt.Errorf("the model has format %d and this program reads format %d; upgrade moderatord or train the model again",
			h.Version, formatVersion)
	}
	if want := int64(size) + int64(h.ConceptBytes) + int64(h.WeightBytes) + crc32.Size; int64(len(data)) != want {
		return nil, fmt.Errorf("the model file is %d bytes and should be %d; copy it again, as a binary file", len(data), want)
	}
	body, sum := data[:len(data)-crc32.Size], data[len(data)-crc32.Size:]
	if crc32.ChecksumIEEE(body) != binary.LittleEndian.Uint32(sum) {
		return nil, errors.New("the model file fails its checksum; copy it again, as a binary file")
	}
	if !h.valid() {
		return nil, errors.New("the model file has impossible settings; train it again")
	}
	tables := body[size:]
	m.concepts.phrases, m.weights = tables[:h.ConceptBytes], tables[h.ConceptBytes:]
	return m, nil
}

func (h *header) valid() bool {
	for _, t := range h.Thresholds {
		if t.Unsure <= 0 || t.Sure < t.Unsure {
			return false
		}
	}
	for _, size := range []uint32{h.ConceptBytes, h.WeightBytes} {
		if size < slotSize || size&(size-1) != 0 {
			return false
		}
	}
	return h.Features&^allFeatures == 0 && h.Window > 0 && h.Window < LongestWindow && h.Toll > 0
}

// Bytes returns the model's file.
func (m *Model) Bytes() []byte {
	var file bytes.Buffer
	_ = binary.Write(&file, binary.LittleEndian, m.header) // a fixed-size value into memory cannot fail
	file.Write(m.concepts.phrases)
	file.Write(m.weights)
	return binary.LittleEndian.AppendUint32(file.Bytes(), crc32.ChecksumIEEE(file.Bytes()))
}

// Thresholds returns the points from which a passage is an unsure and a sure hit.
func (m *Model) Thresholds(stage decision.Stage) (unsure, sure float64) {
	t := m.header.Thresholds[ChannelOf(stage)]
	return float64(t.Unsure) / unit, float64(t.Sure) / unit
}

// Points returns the score of a folded text's best window.
func (m *Model) Points(folded string, stage decision.Stage) float64 {
	s := m.Scan(stage)
	s.Finish(folded)
	return float64(s.highest) / unit
}

// likelihood maps a sum to a score from 0 to 1.
func likelihood(sum int) float64 { return 1 / (1 + math.Exp(EvenOdds-float64(sum)/unit)) }
