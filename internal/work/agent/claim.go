package agent

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// Claim is what an agent says of its turn. It proves nothing.
type Claim struct {
	Status    Status   `json:"status"`
	Summary   string   `json:"summary"`
	Questions []string `json:"questions"`
}

// Status is whether an agent could finish.
type Status string

// The statuses.
const (
	Done      Status = "done"
	NeedsInfo Status = "needs-info"
)

var fence = regexp.MustCompile("(?i)```(?:json)?\\s*\\{")

// ClaimIn returns the last fenced block of a message that is a claim.
func ClaimIn(message string) (Claim, bool) {
	for _, at := range slices.Backward(fence.FindAllStringIndex(message, -1)) {
		// The object, and not the next fence, ends the block: a summary may quote code.
		var c Claim
		if json.NewDecoder(strings.NewReader(message[at[1]-1:])).Decode(&c) == nil && (c.Status == Done || c.Status == NeedsInfo) {
			return c, true
		}
	}
	return Claim{}, false
}
