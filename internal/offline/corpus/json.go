package corpus

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"
)

var errNotJSON = errors.New(`the line is not a JSON object; JSON Lines has one whole object on each line, ` +
	`such as {"text": "hello"}, and jq -c '.[]' makes that of a list`)

// parseJSON reads an object, or a string that is the text.
func parseJSON(line string, number int, columns columns) (record, error) {
	rec := record{line: number}
	object := gjson.Parse(line)
	if !json.Valid([]byte(line)) || !object.IsObject() && object.Type != gjson.String {
		return rec, errNotJSON
	}
	if object.Type == gjson.String {
		rec.values[textField] = object.Str
		return rec, nil
	}
	var keys []string
	var values []gjson.Result
	for key, value := range object.ForEach {
		keys, values = append(keys, key.Str), append(values, value)
	}
	places, err := columns.locate(keys)
	if err != nil {
		return rec, err
	}
	at := places[textField]
	if at < 0 {
		return rec, fmt.Errorf("the object has no key %q; name the message's key with --text-column", columns[textField][0])
	}
	if values[at].Type != gjson.String && values[at].Type != gjson.Number {
		return rec, fmt.Errorf("%q must be a string", keys[at])
	}
	for f, at := range places {
		if at >= 0 {
			rec.values[f] = values[at].String()
		}
	}
	rec.skipped = at == places[excerptField] && isBlank(rec.values[textField])
	return rec, nil
}
