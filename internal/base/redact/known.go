package redact

import (
	"regexp"
	"strings"
)

// shortestKnown keeps a stand-in such as "dummy" from being hidden wherever the word occurs.
const shortestKnown = 8

// Known is secrets whose values are at hand, and so are found whatever their shape or place.
type Known []string

var secretVariable = regexp.MustCompile(`(?i)KEY|TOKEN|SECRET|PASSW|CREDENTIAL`)

// KnownIn returns the values of those variables whose names say that they are secret.
func KnownIn(names []string, getenv func(string) string) (known Known) {
	for _, name := range names {
		if secretVariable.MatchString(name) {
			known = append(known, strings.TrimSpace(getenv(name)))
		}
	}
	return known
}

// Text is [Text], and also replaces each of k.
func (k Known) Text(s string) string { return Text(k.Replace(s)) }

// Replace replaces each of k and nothing else, so JSON stays JSON.
func (k Known) Replace(s string) string {
	for _, secret := range k {
		if len(secret) >= shortestKnown {
			s = strings.ReplaceAll(s, secret, marker)
		}
	}
	return s
}

// Marks reports whether something has been taken out of a text.
func Marks(text string) bool { return strings.Contains(text, marker) }
