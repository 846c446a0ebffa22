package llm

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Rating is how strongly a classifier gives a text one of its endpoint's Labels.
type Rating struct {
	Label string
	// Score is from 0 to 1.
	Score float64
}

// Classify rates each of texts, none of which may be blank, in one call. Only the request's
// Optional and Timeout are used. Errors, retries and the breaker are as for Complete.
func (c *Client) Classify(ctx context.Context, request Request, texts []string) ([]Rating, Usage, error) {
	var ratings []Rating
	reply, err := c.do(ctx, request, func(quirk) (Reply, *Error) {
		body := c.endpoint.withExtraBody(nil)
		body["model"], body["input"] = c.endpoint.Model, texts
		root, failure := c.exchange(ctx, body)
		if failure == nil {
			ratings, failure = c.readRatings(root.Get("data").Array(), len(texts))
		}
		return Reply{Usage: Usage{PromptTokens: int(root.Get("usage.prompt_tokens").Int())}}, failure
	})
	return ratings, reply.Usage, err
}

var errNoRatings = &Error{
	Kind: BadReply, Message: "the reply does not rate every text; the url is the root of vLLM or Infinity, and ends in /v1 for SGLang",
}

func (c *Client) readRatings(data []gjson.Result, want int) ([]Rating, *Error) {
	if len(data) != want {
		return nil, errNoRatings
	}
	ratings := make([]Rating, want)
	for i, item := range data {
		read := c.readTopLabel
		if item.IsArray() {
			read = c.readAllLabels
		}
		// Every server answers in order. One that did not would put findings on the wrong text.
		if index := item.Get("index"); index.Exists() && index.Int() != int64(i) {
			return nil, errNoRatings
		}
		var failure *Error
		ratings[i], failure = read(item)
		if failure != nil {
			return nil, failure
		}
	}
	return ratings, nil
}

// readAllLabels reads Infinity's answer: [{"label": "SAFE", "score": 0.9}, ...].
func (c *Client) readAllLabels(item gjson.Result) (best Rating, _ *Error) {
	var labels []string
	for _, class := range item.Array() {
		label, score := valid(class.Get("label").Str), class.Get("score")
		if !isProbability(score) {
			return best, errNoRatings
		}
		if c.isHit(label) && score.Num >= best.Score {
			best = Rating{label, score.Num}
		}
		labels = append(labels, label)
	}
	return best, c.checkLabels(labels)
}

// readTopLabel reads the answer of vLLM and SGLang: {"label": "SAFE", "probs": [0.9, 0.1]}.
// It names only the likeliest class, so Labels may give a class by its number too.
func (c *Client) readTopLabel(item gjson.Result) (best Rating, _ *Error) {
	label, probs := valid(item.Get("label").Str), item.Get("probs").Array()
	// SGLang answers its own failure with one class, "Default".
	if len(probs) < 2 && label == "Default" || len(probs) == 0 {
		return best, errNoRatings
	}
	top, numbered := 0, false
	for i, p := range probs {
		if !isProbability(p) {
			return best, errNoRatings
		}
		if p.Num > probs[top].Num {
			top = i
		}
		if number := strconv.Itoa(i); c.isHit(number) {
			numbered = true
			if p.Num >= best.Score {
				best = Rating{number, p.Num}
			}
		}
	}
	switch {
	case c.isHit(label):
		return Rating{label, probs[top].Num}, nil
	case numbered:
		return best, nil
	case len(probs) == 2:
		best = Rating{c.endpoint.Labels[0], probs[1-top].Num}
	}
	return best, c.checkLabelsSeen(label, top, len(probs))
}

// checkLabelsSeen learns the names of the classes as each comes out on top. A mistyped label
// shows once all are known, which is at the first text that a model with two classes catches.
func (c *Client) checkLabelsSeen(label string, class, classes int) *Error {
	c.classNames.Store(class, label)
	var labels []string
	for i := range classes {
		name, ok := c.classNames.Load(i)
		if !ok {
			return nil
		}
		labels = append(labels, name.(string))
	}
	return c.checkLabels(labels)
}

// checkLabels keeps a mistyped label from passing every text.
func (c *Client) checkLabels(labels []string) *Error {
	if slices.ContainsFunc(labels, c.isHit) {
		return nil
	}
	message := fmt.Sprintf("it has none of the labels %q; set its labels to some of %q", c.endpoint.Labels, labels)
	return &Error{Kind: BadReply, Message: message}
}

func (c *Client) isHit(label string) bool {
	return slices.ContainsFunc(c.endpoint.Labels, func(hit string) bool { return strings.EqualFold(hit, label) })
}

func isProbability(value gjson.Result) bool {
	return value.Type == gjson.Number && value.Num >= 0 && value.Num <= 1
}
