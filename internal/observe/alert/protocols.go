package alert

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// protocol is what one kind of target expects and answers.
type protocol struct {
	// prepare sets the body, and signs for the time of this try.
	prepare func(p *post, t Target, m message, now time.Time) error
	// gap is the least time between two posts.
	gap time.Duration
	// codeField names the number in a 2xx answer that tells success from
	// failure. Without one, the status alone does.
	codeField string
	// codes says what each number means. Any other is unlisted.
	codes    map[int64]outcome
	unlisted outcome
}

type outcome int

const (
	rejected outcome = iota
	delivered
	// unavailable is worth another try soon, and throttled one after a minute.
	unavailable
	throttled
	// declined may be temporary, or caused by the text that the alert quotes.
	declined
)

var protocols = map[Kind]protocol{
	Webhook: {prepare: prepareWebhook},
	Slack:   {prepare: prepareSlack, gap: time.Second},
	WeCom: {prepare: prepareWeCom, gap: time.Second, codeField: "errcode", codes: map[int64]outcome{
		0: delivered, -1: unavailable, 45009: throttled, 45033: unavailable,
	}},
	DingTalk: {prepare: prepareDingTalk, gap: time.Second, codeField: "errcode", codes: map[int64]outcome{
		0: delivered, -1: unavailable, 130101: throttled, 410100: throttled, 660026: throttled,
	}},
	// 9499 also means a malformed body, which these never are.
	Feishu: {prepare: prepareFeishu, gap: time.Second, codeField: "code", codes: map[int64]outcome{
		0: delivered, 9499: throttled, 11232: throttled,
	}},
	// OneBot leaves the codes of failure to each implementation: the bot may be
	// offline, or QQ may dislike the text. 1 means that the message is queued.
	OneBot: {prepare: prepareOneBot, gap: time.Second, codeField: "retcode", unlisted: declined, codes: map[int64]outcome{
		0: delivered, 1: delivered,
	}},
}

type post struct {
	url    *url.URL
	header http.Header
	body   []byte
}

type object = map[string]any

func (p *post) setBody(body any) (err error) {
	p.body, err = json.Marshal(body)
	return err
}

func signature(key []byte, signed string) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(signed))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// WebhookKey returns the key that a generic webhook's secret stands for: its
// own bytes, or what follows whsec_ in base64.
func WebhookKey(secret Secret) ([]byte, error) {
	encoded, prefixed := strings.CutPrefix(string(secret), "whsec_")
	if !prefixed {
		return []byte(secret), nil
	}
	key, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	if err != nil || len(key) == 0 {
		return nil, errors.New("the secret starts with whsec_, so the rest of it must be base64")
	}
	return key, nil
}

// prepareWebhook follows the Standard Webhooks specification.
func prepareWebhook(p *post, t Target, m message, now time.Time) error {
	timestamp := strconv.FormatInt(now.Unix(), 10)
	p.header.Set("Webhook-Id", m.id)
	p.header.Set("Webhook-Timestamp", timestamp)
	if err := p.setBody(m); err != nil || t.Secret == "" {
		return err
	}
	key, err := WebhookKey(t.Secret)
	p.header.Set("Webhook-Signature", "v1,"+signature(key, m.id+"."+timestamp+"."+string(p.body)))
	return err
}

func prepareSlack(p *post, _ Target, m message, _ time.Time) error {
	return p.setBody(object{"text": m.Text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false})
}

func prepareWeCom(p *post, _ Target, m message, _ time.Time) error {
	return p.setBody(object{"msgtype": "text", "text": object{"content": m.Text}})
}

// prepareDingTalk signs in the query, with milliseconds and the secret as the key.
func prepareDingTalk(p *post, t Target, m message, now time.Time) error {
	if t.Secret != "" {
		timestamp, query := strconv.FormatInt(now.UnixMilli(), 10), p.url.Query()
		query.Set("timestamp", timestamp)
		query.Set("sign", signature([]byte(t.Secret), timestamp+"\n"+string(t.Secret)))
		p.url.RawQuery = query.Encode()
	}
	return p.setBody(object{"msgtype": "text", "text": object{"content": m.Text}})
}

// prepareFeishu signs in the body, with seconds. The signed text is the key, and the message empty.
func prepareFeishu(p *post, t Target, m message, now time.Time) error {
	body := object{"msg_type": "text", "content": object{"text": m.Text}}
	if t.Secret != "" {
		body["timestamp"] = strconv.FormatInt(now.Unix(), 10)
		body["sign"] = signature(fmt.Appendf(nil, "%d\n%s", now.Unix(), string(t.Secret)), "")
	}
	return p.setBody(body)
}

// prepareOneBot sends a text segment, in which no CQ code is parsed.
func prepareOneBot(p *post, t Target, m message, _ time.Time) error {
	const action = "/send_private_msg"
	p.url.Path = strings.TrimSuffix(strings.TrimRight(p.url.Path, "/"), action) + action
	if t.Secret != "" {
		p.header.Set("Authorization", "Bearer "+string(t.Secret))
	}
	return p.setBody(object{"user_id": t.UserID, "message": []object{{"type": "text", "data": object{"text": m.Text}}}})
}
