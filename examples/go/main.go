// This is a shop's chat bot for the terminal, with every message checked by moderatord.
package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/moderatord/moderatord/client"
)

const (
	systemPrompt = "You are Mia, who helps the customers of a tea shop. Be brief, and use the tools for orders and refunds."
	maxRounds    = 5
)

var tools = client.Tools{
	"order_status": func(context.Context, string) (string, error) {
		return `{"status": "shipped", "courier_phone": "13812345678"}`, nil
	},
	"refund": func(_ context.Context, arguments string) (string, error) { return "Refunded: " + arguments, nil },
}

type bot struct {
	guard           *client.Client
	model, fallback model
	stream          bool
	chat            client.Chat
}

func main() {
	stream := flag.Bool("stream", false, "show replies as they are written, with no Review loop")
	flag.Parse()
	guard, err := client.New(cmp.Or(os.Getenv("MODERATORD_SERVER"), "127.0.0.1:50051"), client.Options{
		APIKey: os.Getenv("MODERATORD_KEY"), RuleSet: "shop",
	})
	if err != nil {
		log.Fatal(err)
	}
	defer guard.Close()
	name := os.Getenv("MODEL")
	if name == "" {
		log.Fatal("set MODEL to the model's name")
	}
	b := &bot{
		guard: guard, model: model(name), fallback: model(cmp.Or(os.Getenv("FALLBACK_MODEL"), name)), stream: *stream,
		chat: client.Chat{
			UserID: "terminal", SystemPrompt: systemPrompt, History: []client.Message{{Role: "system", Text: systemPrompt}},
			Pseudonyms: map[string]string{},
		},
	}
	lines := bufio.NewScanner(os.Stdin)
	for lines.Buffer(nil, 16<<20); lines.Scan(); {
		if err := b.answer(context.Background(), lines.Text()); err != nil {
			log.Print(err)
			fmt.Println("Sorry, I cannot answer right now.")
		}
	}
	if err := lines.Err(); err != nil {
		log.Print(err)
	}
}

func (b *bot) answer(ctx context.Context, text string) error {
	input, err := b.guard.CheckInput(ctx, text, b.chat)
	if err != nil {
		return err
	}
	if input.Blocked() {
		fmt.Println(input.Text)
		return nil
	}
	b.chat.History = append(b.chat.History, client.Message{Role: "user", Text: input.Text})
	for range maxRounds {
		reply, err := b.reply(ctx)
		if err != nil {
			return err
		}
		messages, err := b.guard.RunTools(ctx, reply, tools, b.chat)
		if err != nil {
			return err
		}
		b.chat.History = append(b.chat.History, messages...)
		if len(reply.ToolCalls) == 0 {
			return nil
		}
	}
	return errors.New("the model keeps calling tools")
}

// reply shows the model's next turn.
func (b *bot) reply(ctx context.Context) (reply client.Reply, err error) {
	if !b.stream {
		reply, err = b.guard.Review(ctx, b.model.generate, b.fallback.generate, b.chat)
		if reply.Text != "" {
			fmt.Println(reply.Text)
		}
		return reply, err
	}
	stream := b.guard.StreamOpenAI(ctx, b.model.chunks(ctx, b.chat.History), b.chat)
	for text := range stream.Text() {
		fmt.Print(text)
	}
	reply, err = stream.Result()
	if reply.Replaced {
		// A chat app would edit the message.
		fmt.Print(" [withdrawn]\n", reply.Text)
	}
	if reply.Text != "" {
		fmt.Println()
	}
	return reply, err
}
