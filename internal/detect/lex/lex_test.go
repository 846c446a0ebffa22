package lex

import (
	"strings"
	"testing"
)

func TestNextDigitAgreesWithIsDigit(t *testing.T) {
	for b := range 256 {
		for at := range 20 {
			text := strings.Repeat("\xff", at) + string([]byte{byte(b)}) + "/:\xb5"
			want := len(text)
			if IsDigit(byte(b)) {
				want = at
			}
			if got := NextDigit(text, 0); got != want {
				t.Fatalf("NextDigit(%q) = %d, want %d", text, got, want)
			}
		}
	}
}
