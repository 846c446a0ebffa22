package pii

import (
	"strconv"
	"strings"
	"sync"

	"github.com/nyaruka/phonenumbers"
)

// nationalLengths has, for each country calling code, a bit for each length
// that its numbers can have. The library's own parser takes 25 µs a number.
var nationalLengths = sync.OnceValue(func() *[1000]uint32 {
	var lengths [1000]uint32
	collection, err := phonenumbers.MetadataCollection()
	if err != nil {
		panic(err) // the library has already read this embedded data once
	}
	for _, region := range collection.GetMetadata() {
		for _, numbers := range []*phonenumbers.PhoneNumberDesc{region.GetGeneralDesc(), region.GetFixedLine(), region.GetMobile()} {
			for _, length := range numbers.GetPossibleLength() {
				if length >= shortestNational {
					lengths[region.GetCountryCode()] |= 1 << length
				}
			}
		}
	}
	// Short service numbers would cut a longer number off after its area code.
	lengths[1] = 1 << 10
	lengths[86] &= 1<<9 | 1<<10 | 1<<11
	return &lengths
})

const shortestNational = 6

// splitCountry splits digits into a calling code and a number of a length that
// the country uses. The code is 0 if there is none.
func splitCountry(digits string) (code int, national string) {
	for size := 1; size <= 3 && size < len(digits) && digits[0] != '0'; size++ {
		code, national = decimal(digits[:size]), digits[size:]
		// The 0 of "+44 (0)20" is not dialled, but that of an Italian number is.
		if nationalLengths()[code]&(1<<len(national)|1<<len(strings.TrimPrefix(national, "0"))) != 0 {
			return code, national
		}
	}
	return 0, ""
}

// isAssigned reports whether a number is in a range that its country has given out.
func isAssigned(code int, national string) bool {
	number, err := strconv.ParseUint(national, 10, 64)
	return err == nil && phonenumbers.IsValidNumber(&phonenumbers.PhoneNumber{CountryCode: new(int32(code)), NationalNumber: &number})
}
