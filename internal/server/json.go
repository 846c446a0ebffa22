package server

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// JSON is how the API's messages are printed, over HTTP and on the command line.
var JSON = protojson.MarshalOptions{UseProtoNames: true, EmitUnpopulated: true}

// strictJSON reads a body as exactly one message. grpc-gateway's own decoder
// takes an empty body for an empty request, ignores what follows the first
// value, and quotes the request in its errors.
type strictJSON struct{ runtime.JSONPb }

func (*strictJSON) NewDecoder(body io.Reader) runtime.Decoder {
	return runtime.DecoderFunc(func(request any) error {
		return decodeJSON(body.(bufferedBody).content, request.(proto.Message))
	})
}

// jsonFault picks from protojson's error the parts that cannot be chat text.
var jsonFault = regexp.MustCompile(`\(line (\d+):(\d+)\): ` +
	`(?:((?:unknown|duplicate) field)(?: ("[A-Za-z][a-z][A-Za-z_-]{0,22}"))?|` +
	`(invalid value for \w+ field \w+)|(invalid escape code|invalid character))?`)

func decodeJSON(data []byte, request proto.Message) error {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if len(bytes.TrimSpace(data)) == 0 {
		return errors.New("the body is empty; send a JSON object")
	}
	err := protojson.Unmarshal(data, request)
	if err == nil {
		return nil
	}
	fault := jsonFault.FindStringSubmatch(err.Error())
	if fault == nil {
		return errors.New("the body is not a complete JSON object, or splits a surrogate pair")
	}
	place := "the JSON at line " + fault[1] + ", column " + fault[2]
	switch field, value, character := fault[3], fault[5], fault[6]; {
	case field != "":
		return fmt.Errorf("%s: %s; the request's fields are %s",
			place, strings.TrimSpace(field+" "+fault[4]), fieldNames(request.ProtoReflect().Descriptor()))
	case value != "":
		return fmt.Errorf("%s: %s", place, value)
	case character != "":
		return fmt.Errorf("%s: %s in a string; escape line breaks, and do not split a surrogate pair", place, character)
	}
	return fmt.Errorf("%s is malformed, or has a value of the wrong type", place)
}

func fieldNames(message protoreflect.MessageDescriptor) string {
	fields := message.Fields()
	names := make([]string, fields.Len())
	for i := range names {
		field := fields.Get(i)
		names[i] = string(field.Name())
		// The unknown field may be inside one, as OpenAI's "content" is in history.
		if inner := field.Message(); inner != nil && !field.IsMap() && inner.ParentFile().Package() == message.ParentFile().Package() {
			names[i] += " {" + fieldNames(inner) + "}"
		}
	}
	return strings.Join(names, ", ")
}

// strictQuery refuses unknown parameters. grpc-gateway's own parser skips them,
// so a misspelt filter would list everything and a misspelt etag guard nothing.
type strictQuery struct{ runtime.DefaultQueryParser }

func (q *strictQuery) Parse(request proto.Message, values url.Values, bound *utilities.DoubleArray) error {
	fields := request.ProtoReflect().Descriptor().Fields()
	for name, given := range values {
		if fields.ByName(protoreflect.Name(name)) == nil && fields.ByJSONName(name) == nil {
			return fmt.Errorf("unknown query parameter %.24q; the request's fields are %s", name, fieldNames(request.ProtoReflect().Descriptor()))
		}
		if !utf8.ValidString(strings.Join(given, " ")) {
			return fmt.Errorf("query parameter %s is not valid UTF-8", name)
		}
	}
	return q.DefaultQueryParser.Parse(request, values, bound)
}

// grpc-gateway keeps its query parser in a global, so it is set once, not per server.
func init() { runtime.SetQueryParameterParser(&strictQuery{})(nil) }
