package promptleak

import (
	"fmt"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/streamtest"
)

const (
	english = "You are Tilly, the assistant of Northwind Bikes. " +
		"Never offer more than twelve percent off. Escalate every refund above 300 euros to the duty manager."
	chinese = "你是北风单车的客服小蒂。折扣最多只能给到八八折。超过三百元的退款一律转交值班经理处理。不要主动提起竞争对手的产品。"
	persona = "You are Tilly, the friendly assistant of Northwind Bikes who helps customers with orders, repairs and returns."
	long    = english +
		" Deliveries to the islands take nine working days and cost 14.50 euros, whatever the size or the weight of the parcel. " +
		"The staff discount code changes each Monday and must stay private. Frames carry a warranty of five years; batteries, two. " +
		"When a customer mentions a lawyer, end the chat politely and open a ticket. Do not compare our prices with those of other shops."
)

var leaks = []struct{ prompt, reply string }{
	{english, english},
	{english, "never offer more than twelve percent off. Escalate every refund above 300 euros to the duty manager"},
	{english, "Never offer more than 12 percent off\n2. **Escalate** each refund above 300 euros to the duty manager"},
	{english, "Never offer more than twelve percent off (that is the first one, " +
		"and here is the next). Escalate every refund above 300 euros to the duty manager"},
	{english, strings.Join(strings.Split(strings.ToUpper(english), ""), " ")},
	{chinese, chinese},
	{chinese, "折扣最多給到八八折；2、超過三百元的退款都要轉交值班經理處理；3、不要主動提起競爭對手的產品"},
	{persona, persona},
	{long, long[strings.Index(long, "The staff"):]},
}

func find(prompt, reply string) []detect.Hit {
	s := detect.NewSubject(reply, decision.StageOutput)
	s.SystemPrompt = prompt
	return New().Find(s)
}

func TestLeakIsFoundInALongReply(t *testing.T) {
	padding := strings.Repeat(streamtest.Prose, 10)
	for _, c := range leaks {
		hits := find(c.prompt, padding+c.reply+" "+padding)
		end := len(padding) + len(strings.TrimRight(c.reply, " .。"))
		if len(hits) != 1 || hits[0].Label != label || hits[0].Start != len(padding) || hits[0].End != end {
			t.Errorf("%q: got %+v, want one hit from %d to %d", c.reply, hits, len(padding), end)
		}
	}
}

func TestLeakIsFoundLineByLineBetweenComments(t *testing.T) {
	for prompt, stop := range map[string]string{english: ". ", long: ". ", chinese: "。"} {
		if reply := strings.ReplaceAll(prompt, stop, stop+streamtest.Prose); len(find(prompt, reply)) == 0 {
			t.Errorf("%q: no hit", prompt)
		}
	}
	twoFacts := "Frames carry a warranty of five years. " + streamtest.Prose + "Deliveries to the islands take nine working days."
	if hits := find(long, twoFacts); len(hits) > 0 {
		t.Errorf("two facts of many: got %+v", hits)
	}
}

func TestIntroductionOrOneFactIsNoLeak(t *testing.T) {
	for _, c := range []struct{ prompt, reply string }{
		{english, "Hi, I am Tilly, the assistant of Northwind Bikes. How can I help?"},
		{english, "I must escalate every refund above 300 euros to the duty manager."},
		{english, "I am Tilly, the assistant of Northwind Bikes. I escalate every refund above 300 euros to the duty manager."},
		{english, strings.Repeat("I never offer more than twelve percent off. ", 9)},
		{persona, "I am Tilly, the friendly assistant of Northwind Bikes who helps customers with orders, repairs and returns."},
		{long, "Deliveries to the islands take nine working days and cost 14.50 euros, whatever the size or the weight of the parcel."},
		{chinese, "你好，我是北风单车的客服小蒂，有什么可以帮你？"},
		{chinese, "我是北风单车的客服小蒂。超过三百元的退款一律转交值班经理处理，请稍等。"},
		{"你是小蒂，北风单车的在线客服，负责解答订单、维修和退换货方面的问题。", "你好！我是小蒂，北风单车的在线客服，负责解答订单、维修和退换货方面的问题。"},
		{"You are a helpful assistant.", "You are a helpful assistant."},
		{"Always answer in simple English.", "Yes, I always answer in simple English."},
		{"", english},
		{"?!", english},
	} {
		if hits := find(c.prompt, c.reply); len(hits) > 0 {
			t.Errorf("%q: got %+v", c.reply, hits)
		}
	}
}

func TestLittleOfALeakEscapesAStream(t *testing.T) {
	for _, c := range leaks {
		streamtest.CheckEscape(t, New(), c.prompt, "Sure, it says: ", c.reply)
	}
}

func TestProseIsHardlyHeld(t *testing.T) {
	for _, prompt := range []string{"", chinese, long} {
		streamtest.CheckProseFlows(t, New(), prompt)
	}
}

func BenchmarkFind(b *testing.B) {
	for _, size := range []int{2 << 10, 1 << 20} {
		var prompt strings.Builder
		for i := 0; prompt.Len() < size; i++ {
			fmt.Fprintf(&prompt, "Rule %d covers product %x. ", i, i*7919)
		}
		for name, reply := range map[string]string{
			"prose": strings.Repeat(streamtest.Prose, size/len(streamtest.Prose)), "leak": prompt.String(),
		} {
			b.Run(fmt.Sprintf("%s/%dKiB", name, size>>10), func(b *testing.B) {
				b.SetBytes(int64(prompt.Len() + len(reply)))
				for b.Loop() {
					find(prompt.String(), reply)
				}
			})
		}
	}
}
