package db

import "strings"

var wildcards = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`)

// Containing returns the pattern for LIKE that matches whatever holds a text.
func Containing(text string) string { return "%" + wildcards.Replace(text) + "%" }

// ContainingAll returns the patterns for LIKE ALL that match whatever holds some texts, in any order.
func ContainingAll(texts []string) []string {
	patterns := make([]string, len(texts))
	for i, text := range texts {
		patterns[i] = Containing(text)
	}
	return patterns
}
