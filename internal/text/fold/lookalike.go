package fold

import (
	"sync"
	"unicode"
)

// drawnLike lists, for an ASCII character, the other characters that pass for
// it. Forms that Unicode decomposes (width, accents, mathematical and circled
// letters) need no entry.
var drawnLike = map[rune]string{
	'A': "АΑᎪꓮ", 'B': "ВΒᏴꓐƁ", 'C': "СϹᏟꓚƇ", 'D': "ᎠꓓĐÐƊ", 'E': "ЕΕᎬꓰЄƐ", 'F': "ϜꓝƑ",
	'G': "ԌᏀꓖǤ", 'H': "НΗᎻꓧҺĦ", 'I': "ІΙӀꓲƗ", 'J': "ЈͿᎫꓙ", 'K': "КΚᏦꓗƘ", 'L': "ᏞꓡŁ",
	'M': "МΜϺᎷꓟ", 'N': "ΝꓠƝ", 'O': "ОΟՕꓳØ", 'P': "РΡᏢꓑƤ", 'Q': "Ԛ", 'R': "ᎡꓣƦ",
	'S': "ЅՏᏚꓢ", 'T': "ТΤᎢꓔŦƬ", 'U': "Սꓴ", 'V': "ѴᏙꓦ", 'W': "ԜᎳꓪ", 'X': "ХΧꓫ",
	'Y': "УΥҮꓬƳ", 'Z': "ΖᏃꓜƵ",

	'a': "аαɑᴀ", 'b': "вβʙƅɓƀ", 'c': "сϲᴄƈȼ", 'd': "ԁᴅđðɗɖ", 'e': "еεєᴇɛҽɇ", 'f': "ꜰƒϝ",
	'g': "ɡɢցǥɠԍ", 'h': "һнհʜħɦ", 'i': "іιıɪɩɨ", 'j': "јϳȷᴊʝ", 'k': "кκᴋĸƙ", 'l': "ӏʟłƚɫɭ",
	'm': "мᴍɱ", 'n': "ηոɴɲƞ", 'o': "оοօᴏøɵ", 'p': "рρᴘƥ", 'q': "ԛզʠ", 'r': "ʀɍɽɾ",
	's': "ѕꜱʂ", 't': "тτᴛŧƭʈ", 'u': "υսᴜʉ", 'v': "νѵᴠʋ", 'w': "ԝѡωᴡ", 'x': "хχ",
	'y': "уγүʏƴ", 'z': "ᴢƶʐȥ",

	'\'': "‘’‛ʼʹ′´", '"': "“”‟″", '-': "‐‑‒–—―−", '/': "⁄∕",
	' ': "\u2800\u1680", '\n': "\v\f\u0085\u2028\u2029",
}

// Unicode has no decomposition for the white-on-black alphabets.
const negativeCircledA, negativeSquaredA = 0x1F150, 0x1F170

var lookAlikes = sync.OnceValue(func() map[rune]rune {
	plain := map[rune]rune{}
	for ascii, others := range drawnLike {
		for _, r := range others {
			plain[r] = ascii
		}
	}
	for i := range rune(26) {
		plain[negativeCircledA+i] = 'A' + i
		plain[negativeSquaredA+i] = 'A' + i
	}
	return plain
})

// accents are the combining marks that belong to no one script. Others, such
// as Thai vowels, are letters of their words and stay.
var accents = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x0300, Hi: 0x036F, Stride: 1},
	{Lo: 0x0483, Hi: 0x0489, Stride: 1},
	{Lo: 0x1AB0, Hi: 0x1AFF, Stride: 1},
	{Lo: 0x1DC0, Hi: 0x1DFF, Stride: 1},
	{Lo: 0x20D0, Hi: 0x20FF, Stride: 1},
	{Lo: 0xFE20, Hi: 0xFE2F, Stride: 1},
}}

// attached reports whether r is drawn as part of the character before it.
func attached(r rune) bool {
	const firstSkinTone, lastSkinTone = 0x1F3FB, 0x1F3FF
	return r >= 0x300 && (unicode.In(r, accents, unicode.Variation_Selector) || r >= firstSkinTone && r <= lastSkinTone)
}

func invisible(r rune) bool {
	return unicode.IsControl(r) && !unicode.IsSpace(r) ||
		unicode.In(r, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point)
}
