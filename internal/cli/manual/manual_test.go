// Package manual_test checks the links of the README and the docs.
package manual_test

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"github.com/runloft/runloft/internal/base/expect"
	"github.com/runloft/runloft/internal/base/testenv"
)

// page is what links see of a Markdown file.
type page struct {
	anchors, links []string
	listed         []string // the links that stand in a table
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

func readPage(t *testing.T, path string) (p page) {
	t.Helper()
	source, err := os.ReadFile(path)
	expect.NoError(t, err)
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	seen := map[string]int{}
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // which returns no error
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Heading: // named as GitHub names it
			anchor := strings.ReplaceAll(string(notInAnchor.ReplaceAll(bytes.ToLower(node.Lines().Value(source)), nil)), " ", "-")
			if seen[anchor]++; seen[anchor] > 1 {
				anchor = fmt.Sprintf("%s-%d", anchor, seen[anchor]-1)
			}
			p.anchors = append(p.anchors, anchor)
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
			if node.Parent().Kind() == extast.KindTableCell {
				p.listed = append(p.listed, string(node.Destination))
			}
		}
		return ast.WalkContinue, nil
	})
	return p
}

// markdown lists the Markdown files of a folder.
func markdown(t *testing.T, folder string) []string {
	t.Helper()
	paths, _ := filepath.Glob(folder + "/*.md") // fails only on a malformed pattern
	if len(paths) == 0 {
		t.Fatalf("%s has no pages", folder)
	}
	return paths
}

func TestEveryLinkOfTheManualLeadsSomewhere(t *testing.T) {
	t.Chdir(testenv.Checkout())
	for _, path := range slices.Concat([]string{"README.md"}, markdown(t, "docs"), markdown(t, "docs/runbooks/failures")) {
		for _, link := range readPage(t, path).links {
			if err := follow(t, path, link); err != nil {
				t.Errorf("%s links to %s: %v", path, link, err)
			}
		}
	}
}

func follow(t *testing.T, from, link string) error {
	t.Helper()
	to, err := url.Parse(link)
	if err != nil || to.IsAbs() {
		return err
	}
	target := from
	if to.Path != "" {
		target = filepath.Join(filepath.Dir(from), to.Path)
	}
	if _, err := os.Stat(target); err != nil {
		return err
	}
	if to.Fragment != "" && !slices.Contains(readPage(t, target).anchors, to.Fragment) {
		return fmt.Errorf("%s has no such heading", target)
	}
	return nil
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	t.Chdir(testenv.Checkout())
	listed := readPage(t, "README.md").listed
	for _, path := range markdown(t, "docs") {
		if !slices.Contains(listed, path) {
			t.Errorf("the README's table lacks %s", path)
		}
	}
}
