package db

import "strings"

var wildcards = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`)

// ContainingAll returns the patterns for LIKE ALL that match whatever holds some texts, in any order.
func ContainingAll(texts []string) []string {
	patterns := make([]string, len(texts))
	for i, text := range texts {
		patterns[i] = "%" + wildcards.Replace(text) + "%"
	}
	return patterns
}
