package alert

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// protocol is what one kind of target expects and answers.
type protocol struct {
	// prepare returns the body of one try, and may add to its URL and header.
	prepare func(t Target, m message, address *url.URL, header http.Header) ([]byte, error)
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

type object = map[string]any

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
func prepareWebhook(t Target, m message, _ *url.URL, header http.Header) ([]byte, error) {
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	header.Set("Webhook-Id", m.id)
	header.Set("Webhook-Timestamp", timestamp)
	body, err := json.Marshal(m)
	if err != nil || t.Secret == "" {
		return body, err
	}
	key, err := WebhookKey(t.Secret)
	header.Set("Webhook-Signature", "v1,"+signature(key, m.id+"."+timestamp+"."+string(body)))
	return body, err
}

func prepareSlack(_ Target, m message, _ *url.URL, _ http.Header) ([]byte, error) {
	return json.Marshal(object{"text": m.Text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false})
}

func prepareWeCom(_ Target, m message, _ *url.URL, _ http.Header) ([]byte, error) {
	return json.Marshal(object{"msgtype": "text", "text": object{"content": m.Text}})
}

// prepareDingTalk signs in the query, with milliseconds and the secret as the key.
func prepareDingTalk(t Target, m message, address *url.URL, _ http.Header) ([]byte, error) {
	if t.Secret != "" {
		timestamp, query := strconv.FormatInt(time.Now().UnixMilli(), 10), address.Query()
		query.Set("timestamp", timestamp)
		query.Set("sign", signature([]byte(t.Secret), timestamp+"\n"+string(t.Secret)))
		address.RawQuery = query.Encode()
	}
	return json.Marshal(object{"msgtype": "text", "text": object{"content": m.Text}})
}

// prepareFeishu signs in the body, with seconds. The signed text is the key, and the message empty.
func prepareFeishu(t Target, m message, _ *url.URL, _ http.Header) ([]byte, error) {
	body := object{"msg_type": "text", "content": object{"text": m.Text}}
	if t.Secret != "" {
		timestamp := strconv.FormatInt(time.Now().Unix(), 10)
		body["timestamp"], body["sign"] = timestamp, signature([]byte(timestamp+"\n"+string(t.Secret)), "")
	}
	return json.Marshal(body)
}

// prepareOneBot sends a text segment, in which no CQ code is parsed.
func prepareOneBot(t Target, m message, address *url.URL, header http.Header) ([]byte, error) {
	const action = "/send_private_msg"
	address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), action) + action
	if t.Secret != "" {
		header.Set("Authorization", "Bearer "+string(t.Secret))
	}
	return json.Marshal(object{"user_id": t.UserID, "message": []object{{"type": "text", "data": object{"text": m.Text}}}})
}
