package chain

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/runloft/runloft/internal/base/jsonfile"
	"github.com/runloft/runloft/internal/catalog/skill"
)

const anyObject = `{"type": "object"}`

// Schema is a JSON Schema of an object.
type Schema struct {
	JSON json.RawMessage // it refers to no other file

	compiled   *jsonschema.Schema
	properties map[string]property
}

type property struct {
	Examples []json.RawMessage `json:"examples"`
	Default  json.RawMessage   `json:"default"`
}

// outline is what is read of a schema beside compiling it.
type outline struct {
	Type       string              `json:"type"`
	Properties map[string]property `json:"properties"`
	Defs       Values              `json:"$defs"`
}

// Check returns each way in which a document differs from the schema.
func (s Schema) Check(document []byte) (faults []string) {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
	if err != nil {
		return []string{"it is not JSON: " + err.Error()}
	}
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](s.compiled.Validate(value)); ok {
		return slices.Compact(slices.Sorted(slices.Values(causes(invalid))))
	}
	return nil
}

func causes(e *jsonschema.ValidationError) (leaves []string) {
	if len(e.Causes) == 0 {
		return []string{strings.Replace(e.Error(), "at '': ", "", 1)}
	}
	for _, cause := range e.Causes {
		leaves = append(leaves, causes(cause)...)
	}
	return leaves
}

// Names returns those of the properties, sorted.
func (s Schema) Names() []string { return slices.Sorted(maps.Keys(s.properties)) }

// Defaults returns the values of the properties that have one.
func (s Schema) Defaults() Values {
	defaults := Values{}
	for name, p := range s.properties {
		if p.Default != nil {
			defaults[name] = p.Default
		}
	}
	return defaults
}

func (r *reader) readShared() {
	if content, ok := r.Prompts[skill.SharedFile]; ok {
		shared, _ := r.outline(skill.SharedFile, content)
		r.shared = shared.Defs
	}
}

// SlipRemedy is for a file that is not JSON.
const SlipRemedy = "Mend it: JSON has no comments, no comma before a closing bracket, and only straight double quotes"

// FindSlip returns why a text that a person wrote is not JSON, and on which line.
func FindSlip(text string) (line int, _ error) {
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); ok {
		return strings.Count(text[:max(syntax.Offset-1, 0)], "\n") + 1, fmt.Errorf("it is not JSON: %w", syntax)
	}
	return 0, nil
}

func (r *reader) outline(file, content string) (o outline, ok bool) {
	if line, slip := FindSlip(content); slip != nil {
		r.fault(Fault{File: file, Line: line}, SlipRemedy, "%v", slip)
		r.unsure = true
		return o, false
	}
	_ = json.Unmarshal([]byte(content), &o) // a value of another shape is the compiler's to judge
	return o, true
}

// schema reads a file, or else a fallback if there is one.
func (r *reader) schema(file, fallback string) (s Schema) {
	faults := len(r.faults)
	defer func() { r.unsure = r.unsure || len(r.faults) > faults }()
	content, ok := r.Prompts[file]
	if !ok {
		if content = fallback; content == "" {
			r.fault(Fault{File: file}, "Write the JSON Schema of the stage's answer there", "the file is missing")
			return s
		}
	}
	o, ok := r.outline(file, content)
	if !ok {
		return s
	}
	if o.Type != "object" {
		r.fault(Fault{File: file}, `Give it "type": "object", and name the values in "properties"`, "it is not the schema of an object")
		return s
	}
	whole, err := r.selfContained(content, o)
	if err == nil {
		s.compiled, err = compile(whole)
	}
	if err != nil && (!r.unsure || r.shared != nil) {
		r.fault(Fault{File: file}, "Mend it by JSON Schema 2020-12. It may refer only to itself, and to "+skill.SharedFile+"#/$defs/NAME", "%v", err)
	}
	s.JSON, s.properties = whole, o.Properties
	return s
}

var (
	sharedFile = regexp.MustCompile(`"(?:\.\.?/)?` + regexp.QuoteMeta(skill.SharedFile) + `#`)
	definition = regexp.MustCompile(`"#/\$defs/([^"/]+)`)
)

// selfContained adds the shared definitions that a schema uses. It works on the text, because a model answers in the order of the properties.
func (r *reader) selfContained(content string, o outline) (json.RawMessage, error) {
	if sharedFile.MatchString(content) {
		if o.Defs != nil {
			return nil, fmt.Errorf("it has $defs of its own beside those of %s: move them there", skill.SharedFile)
		}
		content = sharedFile.ReplaceAllLiteralString(content, `"#`)
		used := Values{}
		for unread := []string{content}; len(unread) > 0; unread = unread[1:] {
			for _, match := range definition.FindAllStringSubmatch(unread[0], -1) {
				if name := match[1]; r.shared[name] == nil {
					return nil, fmt.Errorf("%s does not define %s, but only %v", skill.SharedFile, name, slices.Sorted(maps.Keys(r.shared)))
				} else if used[name] == nil {
					used[name], unread = r.shared[name], append(unread, string(r.shared[name]))
				}
			}
		}
		content = fmt.Sprintf(`%s, "$defs": %s}`, strings.TrimSuffix(strings.TrimSpace(content), "}"), jsonfile.Encode(used))
	}
	return jsonfile.Encode(json.RawMessage(content)), nil
}

func compile(schema json.RawMessage) (*jsonschema.Schema, error) {
	const url = "runloft:///schema"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // the usual one reads this machine's files
	if err := compiler.AddResource(url, document); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(url)
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if first, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok {
			return nil, errors.New(causes(first)[0])
		}
	}
	return compiled, err
}
