package hook

import (
	_ "embed"
	"errors"
	"strings"

	"github.com/runloft/runloft/internal/base/jsonfile"
)

//go:embed extension.js
var extensionSource string

// extensionMark is in the first line of every extension that we have written.
const extensionMark = `Written by "runloft hook install"`

// extension is the format of Pi, which has no hooks but loads JavaScript.
type extension struct{}

func (extension) add(text, program string) (string, error) {
	if text != "" && !strings.Contains(text, extensionMark) {
		return "", errors.New("it is not Runloft's: rename it, and install again")
	}
	return strings.Replace(extensionSource, "PROGRAM", string(jsonfile.Encode(program)), 1), nil
}

func (extension) remove(text string) (string, error) {
	if strings.Contains(text, extensionMark) {
		return "", nil
	}
	return text, nil
}
