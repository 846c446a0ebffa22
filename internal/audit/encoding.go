package audit

// A stored record is a CBOR map, with the keys that the tags of decision.Record
// give. Its id and time are its entry's stream and position. Findings that differ
// only in where they are share one description, so that a hundred e-mail
// addresses cost a few bytes each.
//
// In format 1 it is decision.Record as JSON, without the id.

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/fxamacker/cbor/v2"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/store"
)

type storedRecord struct {
	decision.Record
	// Descriptions are findings, whose tags leave out where they are.
	Descriptions []cbor.RawMessage `cbor:"-1,keyasint,omitempty"`
	Places       []place           `cbor:"-2,keyasint,omitempty"`
}

// place is one finding.
type place struct {
	_           struct{} `cbor:",toarray"`
	Description int
	// Gap is the distance from the start of the finding before.
	Gap, Length int
	Path        string
}

// The options are constants, so these cannot fail. Sorting makes equal descriptions equal bytes.
var (
	encoder, _ = cbor.EncOptions{Sort: cbor.SortBytewiseLexical}.EncMode()
	decoder, _ = cbor.DecOptions{}.DecMode()
	lenient, _ = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid}.DecMode()
)

func encode(record *decision.Record) ([]byte, error) {
	stored := storedRecord{Record: *record, Places: make([]place, len(record.Findings))}
	numbers, start := map[string]int{}, 0
	for i, finding := range record.Findings {
		stored.Places[i] = place{Gap: finding.Start - start, Length: finding.End - finding.Start, Path: finding.Path}
		start = finding.Start
		description, err := encoder.Marshal(&finding)
		if err != nil {
			return nil, err
		}
		if _, known := numbers[string(description)]; !known {
			numbers[string(description)] = len(stored.Descriptions)
			stored.Descriptions = append(stored.Descriptions, description)
		}
		stored.Places[i].Description = numbers[string(description)]
	}
	return encoder.Marshal(&stored)
}

func decode(entry store.Entry) (record decision.Record, err error) {
	if entry.Stream.Format1() {
		record, err = decodeJSON(entry.Body)
	} else {
		record, err = decodeCBOR(decoder, entry.Body)
	}
	if _, badText := errors.AsType[*cbor.SemanticError](err); badText {
		record, err = decodeBadText(entry.Body)
	}
	record.ID, record.Time = formatID(entry), entry.Position.Time()
	if err != nil {
		return record, fmt.Errorf("audit record %s is damaged: %w", record.ID, err)
	}
	return record, nil
}

// decodeJSON stands apart so that only a record in JSON is put on the heap.
func decodeJSON(body []byte) (record decision.Record, err error) {
	err = json.Unmarshal(body, &record)
	return record, err
}

func decodeCBOR(mode cbor.DecMode, body []byte) (decision.Record, error) {
	var stored storedRecord
	if err := mode.Unmarshal(body, &stored); err != nil {
		return decision.Record{}, err
	}
	descriptions := make([]decision.Finding, len(stored.Descriptions))
	for i, description := range stored.Descriptions {
		if err := mode.Unmarshal(description, &descriptions[i]); err != nil {
			return decision.Record{}, err
		}
	}
	start := 0
	for _, at := range stored.Places {
		if at.Description < 0 || at.Description >= len(descriptions) {
			return decision.Record{}, errors.New("a finding has no description")
		}
		start += at.Gap
		finding := descriptions[at.Description]
		finding.Start, finding.End, finding.Path = start, start+at.Length, at.Path
		stored.Findings = append(stored.Findings, finding)
	}
	return stored.Record, nil
}

// decodeBadText goes through JSON, which replaces invalid UTF-8 in every field.
// A model server's error may hold some, and the API could not send that page.
func decodeBadText(body []byte) (decision.Record, error) {
	record, err := decodeCBOR(lenient, body)
	if err == nil {
		body, err = json.Marshal(record)
	}
	if err != nil {
		return record, err
	}
	return decodeJSON(body)
}

// logged makes a record print as its JSON in a text log as in a JSON log.
type logged struct{ record *decision.Record }

func (l logged) MarshalJSON() ([]byte, error) { return json.Marshal(l.record) }
func (l logged) MarshalText() ([]byte, error) { return l.MarshalJSON() }

func formatID(entry store.Entry) string {
	return hex.EncodeToString(binary.BigEndian.AppendUint64(nil, uint64(entry.Position))) + "-" + string(entry.Stream)
}

// parseID returns the stream and position that an id names.
func parseID(id string) (store.Entry, bool) {
	digits, stream, _ := strings.Cut(id, "-")
	position, err := strconv.ParseUint(digits, 16, 63)
	entry := store.Entry{Stream: store.Stream(stream), Position: store.Position(position)}
	return entry, err == nil && entry.Stream.Valid() && !entry.Stream.IsIndex() && formatID(entry) == id
}
