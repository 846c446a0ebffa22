package pseudonym

import "testing"

func TestHide(t *testing.T) {
	pseudonyms := map[string]string{
		"[ROOM_1]": "10", "[ROOM_2]": "101", "[ROOM_1001]": "10", "[ROOM_10]": "7A",
		"[NAME_1]": "张三", "[NAME_2]": "Ann", "[NAME_3]": `J "Jo" Li`, "[EMAIL_1]": "ann@example.com",
	}
	const chance = "Annual fee 2100, or 10.50 from 2026-10-05T10:30, commit a10f"
	for text, want := range map[string]string{
		chance:                                  chance,
		`["` + chance + `", 10]`:                `["` + chance + `", "[ROOM_1]"]`,
		"101, 10 and [ROOM_10]":                 "[ROOM_2], [ROOM_1] and [ROOM_10]",
		"10B, A10, 7A and [see Ann_10]":         "[ROOM_1]B, A[ROOM_1], [ROOM_10] and [see [NAME_2]_[ROOM_1]]",
		"Ann:10号, /rooms/10/user_Ann.":          "[NAME_2]:[ROOM_1]号, /rooms/[ROOM_1]/user_[NAME_2].",
		"mailto%3Aann@example.com":              "mailto%3A[EMAIL_1]",
		`{"a": 100, "b": -10, "Ann": "<10>\\"}`: `{"a": 100, "b": -10, "[NAME_2]": "<[ROOM_1]>\\"}`,
		`["\u5f20\u4e09", "\u674e", "\u1000"]`:  `["[NAME_1]", "\u674e", "\u1000"]`,
		`"\"\nAnn"`:                             `"\"\n[NAME_2]"`,
		`Got {"to":"J \"Jo\" Li"}`:              `Got {"to":"[NAME_3]"}`,
		"10":                                    "[ROOM_1]",
	} {
		if got := Hide(text, pseudonyms); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
