package secrets

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	cryptorand "crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/cryptotest"

	"github.com/moderatord/moderatord/internal/detect/streamtest"
	"github.com/moderatord/moderatord/internal/mask/masktest"
)

// realKeys returns the lines of freshly made keys, the longest first.
func realKeys(t *testing.T) (keys [][]string) {
	cryptotest.SetGlobalRandom(t, 1)
	add := func(title string, der []byte, err error) {
		if err != nil {
			t.Fatal(err)
		}
		keys = append(keys, strings.Split(strings.TrimSpace(string(pem.EncodeToMemory(&pem.Block{Type: title, Bytes: der}))), "\n"))
	}
	rsaKey, err := rsa.GenerateKey(cryptorand.Reader, 1024)
	add("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(rsaKey), err)
	ecKey, _ := ecdsa.GenerateKey(elliptic.P256(), cryptorand.Reader)
	der, err := x509.MarshalECPrivateKey(ecKey)
	add("EC PRIVATE KEY", der, err)
	_, edKey, _ := ed25519.GenerateKey(cryptorand.Reader)
	for _, key := range []any{rsaKey, ecKey, edKey} {
		der, err := x509.MarshalPKCS8PrivateKey(key)
		add("PRIVATE KEY", der, err)
	}
	return keys
}

// wrappings are formats of a line, with %[1]d for its number and %[2]s for its text.
var wrappings = []string{
	"%6[1]d\t%[2]s\n", "%4[1]d→%[2]s\n", "%[1]d | %[2]s\r\n", "-%[2]s\n", "+%[2]s\n", "> %[2]s\n", "// %[2]s\n", " * %[2]s\n", "#%[2]s\n",
	"deploy/certs/Production2026/server/bundle.pem:%[1]d:%[2]s\n", "web-1  | 2026-03-01T10:22:%02[1]d.482Z INFO main %[2]s\n",
	"a1b2c3d4 (Mira Holt 2026-03-01 10:22:31 +0800 %2[1]d) %[2]s\n", "  \"%[2]s\\n\" +\n", "  '%[2]s',\n", "\"%[2]s\", ", "%[2]s<br>",
	"{\"log\":\"%[2]s\n\",\"stream\":\"stdout\",\"time\":\"2026-03-01T10:22:%02[1]d.482Z\"}\n", "echo \"%[2]s\" >> file\n", "%[2]s\\n",
}

func wrap(format string, lines []string) string {
	var text strings.Builder
	for i, line := range lines {
		if !strings.HasPrefix(line, "-----") {
			line = "«" + line + "»"
		}
		fmt.Fprintf(&text, format, i+1, line)
	}
	return text.String()
}

func TestWrappedKeyLosesItsLinesAndNothingElse(t *testing.T) {
	keys, random := realKeys(t), rand.New(rand.NewPCG(4, 4))
	for _, format := range wrappings {
		long := keys[0]
		for _, lines := range append([][]string{long[:4], long[len(long)-4:], long[1:3], long[5:9]}, keys...) {
			example := wrap(format, lines)
			masktest.CheckExample(t, New(), example)
			streamtest.Check(t, New(), masktest.Unmarked(example), func() int { return 1 + random.IntN(40) })
		}
	}
}

func TestOneLineOfAKeyFileIsFound(t *testing.T) {
	line := realKeys(t)[0][6]
	masktest.CheckExample(t, New(), "tls/server.key:7:«"+line+"»\n")
	masktest.CheckExample(t, New(), "tls/server.crt:7:"+line+"\n")
}
