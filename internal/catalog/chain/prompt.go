package chain

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// Prompt is what a model is told of a prompt.md: its title, and its bullets.
type Prompt struct {
	Task         string
	Instructions []string
}

var bullet = regexp.MustCompile(`^\s*([-*+]|\d+[.)])[ \t]*`)

func (r *reader) prompt(file string) (p Prompt) {
	content, ok := r.Prompts[file]
	if !ok {
		r.fault(Fault{File: file}, "Write it: a title that states the task, and a bullet for each instruction", "the file is missing")
		return p
	}
	source := []byte(content)
	blocks := blocksOf(goldmark.DefaultParser().Parse(text.NewReader(source)))
	for i, block := range blocks {
		start, end := lineStart(source, block), len(source)
		if i+1 < len(blocks) {
			end = lineStart(source, blocks[i+1])
		}
		switch block.Kind() {
		case ast.KindListItem:
			if instruction := instructionOf(block, content[start:end]); instruction != "" {
				p.Instructions = append(p.Instructions, instruction)
			}
		case ast.KindHeading:
			if p.Task == "" {
				p.Task = unwrapped(string(block.Lines().Value(source)))
			}
		case ast.KindHTMLBlock, ast.KindThematicBreak:
		default:
			at := Fault{File: file, Line: strings.Count(content[:start], "\n") + 1, Warning: true}
			r.fault(at, "Begin it with `- `, or move it to the contract", "this text is in no bullet, so the model never gets it")
		}
	}
	if p.Task == "" {
		r.fault(Fault{File: file}, "Begin it with a line such as `# Summarise the ticket`", "the prompt has no title, which is the stage's task")
	}
	if len(p.Instructions) == 0 {
		r.fault(Fault{File: file}, "Begin each instruction with `- `", "the prompt has no bullets")
	}
	return p
}

// blocksOf returns a document's outermost blocks, with each list's items in its place.
func blocksOf(parent ast.Node) (blocks []ast.Node) {
	for block := parent.FirstChild(); block != nil; block = block.NextSibling() {
		if block.Kind() == ast.KindList {
			blocks = append(blocks, blocksOf(block)...)
		} else {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

func lineStart(source []byte, block ast.Node) int {
	return bytes.LastIndexByte(source[:max(block.Pos(), 0)], '\n') + 1
}

// instructionOf joins a bullet's wrapped lines, unless it holds more than a paragraph, such as a list or code.
func instructionOf(item ast.Node, source string) string {
	marker := bullet.FindString(source)
	if item.ChildCount() <= 1 {
		return unwrapped(source[len(marker):])
	}
	return strings.TrimSpace(strings.ReplaceAll(source[len(marker):], "\n"+strings.Repeat(" ", len(marker)), "\n"))
}

func unwrapped(lines string) string { return strings.Join(strings.Fields(lines), " ") }
