package db

import "strings"

var wildcards = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`)

// Containing returns the pattern for LIKE that matches whatever holds some texts, in their order.
func Containing(texts ...string) string {
	pattern := []byte("%")
	for _, text := range texts {
		pattern = append(pattern, wildcards.Replace(text)+"%"...)
	}
	return string(pattern)
}
