package forgetest

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"

	"github.com/getkin/kin-openapi/openapi3"
)

var reference = regexp.MustCompile(`"#/components/(\w+)/([^"/]+)`)

// loadDescription loads some paths of an OpenAPI description, and what they
// refer to. The whole of GitHub's takes several seconds.
func loadDescription(file string, paths []string) (*openapi3.T, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	type parts = map[string]json.RawMessage
	var whole, kept struct {
		OpenAPI    string           `json:"openapi"`
		Paths      parts            `json:"paths"`
		Components map[string]parts `json:"components"`
	}
	if err := json.Unmarshal(data, &whole); err != nil {
		return nil, err
	}
	kept.OpenAPI, kept.Paths, kept.Components = whole.OpenAPI, parts{}, map[string]parts{}
	for kind := range whole.Components {
		kept.Components[kind] = parts{}
	}
	var follow func(part []byte)
	follow = func(part []byte) {
		for _, match := range reference.FindAllStringSubmatch(string(part), -1) {
			if kind, name := match[1], match[2]; kept.Components[kind][name] == nil {
				kept.Components[kind][name] = whole.Components[kind][name]
				follow(whole.Components[kind][name])
			}
		}
	}
	for _, path := range paths {
		if kept.Paths[path] = whole.Paths[path]; kept.Paths[path] == nil {
			return nil, fmt.Errorf("%s has no path %s", file, path)
		}
		follow(kept.Paths[path])
	}
	if data, err = json.Marshal(kept); err != nil {
		return nil, err
	}
	return openapi3.NewLoader().LoadFromData(data)
}

// complete returns a value with a placeholder for each required property that it
// lacks, so that the fake need say only what matters. A property that the schema
// does not name is an error, which validation alone would let through.
func complete(schema *openapi3.Schema, value any) (any, error) {
	if len(schema.AllOf) > 0 {
		merged := &openapi3.Schema{Properties: openapi3.Schemas{}}
		for _, part := range schema.AllOf {
			maps.Copy(merged.Properties, part.Value.Properties)
			merged.Required = append(merged.Required, part.Value.Required...)
		}
		schema = merged
	}
	var err error
	for _, choice := range slices.Concat(schema.OneOf, schema.AnyOf) {
		var whole any
		if whole, err = complete(choice.Value, value); err == nil {
			return whole, nil
		}
	}
	if err != nil {
		return nil, err
	}
	switch value := value.(type) {
	case []object:
		items := make([]any, len(value))
		for i, item := range value {
			if items[i], err = complete(schema.Items.Value, item); err != nil {
				return nil, err
			}
		}
		return items, nil
	case object:
		return completeObject(schema, value)
	}
	return value, nil
}

func completeObject(schema *openapi3.Schema, value object) (object, error) {
	whole := object{}
	maps.Copy(whole, value)
	for _, name := range schema.Required {
		if _, given := whole[name]; !given {
			whole[name] = placeholder(schema.Properties[name].Value)
		}
	}
	for name, part := range whole {
		property := schema.Properties[name]
		if property == nil {
			return nil, fmt.Errorf("the description of %q has no property %q", schema.Title, name)
		}
		var err error
		if whole[name], err = complete(property.Value, part); err != nil {
			return nil, err
		}
	}
	return whole, nil
}

func placeholder(schema *openapi3.Schema) any {
	switch {
	case schema.Nullable:
		return nil
	case len(schema.Enum) > 0:
		return schema.Enum[0]
	case schema.Format == "date-time":
		return "2020-01-01T00:00:00Z"
	case schema.Type.Is("string"):
		return "unused"
	case schema.Type.Is("boolean"):
		return false
	case schema.Type.Is("array"):
		return []object{}
	case schema.Type.Is("integer"), schema.Type.Is("number"):
		return 0
	}
	return object{}
}
