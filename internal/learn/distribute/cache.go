package distribute

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/runloft/runloft/internal/base/jsonfile"
)

// Cache is the path of a machine's copy of the rules, from which a session is briefed with no wait for a server.
type Cache string

// Load gives no rules if the copy is missing or damaged.
func (c Cache) Load() (catalog Catalog) {
	content, _ := os.ReadFile(string(c))
	if json.Unmarshal(content, &catalog) != nil {
		return Catalog{}
	}
	return catalog
}

// Renew replaces the copy in one step.
func (c Cache) Renew(ctx context.Context, source Source) error {
	catalog, err := source.Catalog(ctx)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(string(c)), 0o700)
	}
	if err == nil {
		err = renameio.WriteFile(string(c), jsonfile.Encode(catalog), 0o600, renameio.WithTempDir(filepath.Dir(string(c))))
	}
	if err != nil {
		return fmt.Errorf("renew the cache of patterns: %w", err)
	}
	return nil
}
